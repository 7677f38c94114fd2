<?xml version="1.0" encoding="UTF-8"?>
<!-- Calls, answers the proxy's challenge (RFC 3261 section 22.3), and hangs up once connected. -->
<scenario name="call">
  <send retrans="500"><![CDATA[
    INVITE sip:[service]@[domain] SIP/2.0
    Via: SIP/2.0/[transport] [local_ip]:[local_port];branch=z9hG4bK-[pid]-1;rport
    Max-Forwards: 70
    From: <sip:[user]@[domain]>;tag=[pid]
    To: <sip:[service]@[domain]>
    Call-ID: [call_id]
    CSeq: 1 INVITE
    Contact: <sip:[user]@[local_ip]:[local_port];transport=[transport]>
    Content-Type: application/sdp
    Content-Length: [len]

    v=0
    o=- 1 1 IN IP4 [local_ip]
    s=offer
    c=IN IP4 [local_ip]
    t=0 0
    m=audio [media_port] RTP/AVP 0
  ]]></send>
  <recv response="100" optional="true"/>
  <recv response="407" auth="true"/>
  <!-- Section 17.1.1.3: this ACK belongs to the transaction of its INVITE. -->
  <send><![CDATA[
    ACK sip:[service]@[domain] SIP/2.0
    Via: SIP/2.0/[transport] [local_ip]:[local_port];branch=z9hG4bK-[pid]-1;rport
    Max-Forwards: 70
    From: <sip:[user]@[domain]>;tag=[pid]
    To: <sip:[service]@[domain]>[peer_tag_param]
    Call-ID: [call_id]
    CSeq: 1 ACK
    Content-Length: 0

  ]]></send>

  <send retrans="500"><![CDATA[
    INVITE sip:[service]@[domain] SIP/2.0
    Via: SIP/2.0/[transport] [local_ip]:[local_port];branch=z9hG4bK-[pid]-2;rport
    Max-Forwards: 70
    From: <sip:[user]@[domain]>;tag=[pid]
    To: <sip:[service]@[domain]>
    Call-ID: [call_id]
    CSeq: 2 INVITE
    Contact: <sip:[user]@[local_ip]:[local_port];transport=[transport]>
    [authentication]
    Content-Type: application/sdp
    Content-Length: [len]

    v=0
    o=- 1 1 IN IP4 [local_ip]
    s=offer
    c=IN IP4 [local_ip]
    t=0 0
    m=audio [media_port] RTP/AVP 0
  ]]></send>
  <recv response="100" optional="true"/>
  <recv response="180" optional="true"/>
  <recv response="200" rrs="true"/>
  <send><![CDATA[
    ACK [next_url] SIP/2.0
    Via: SIP/2.0/[transport] [local_ip]:[local_port];branch=[branch];rport
    Max-Forwards: 70
    From: <sip:[user]@[domain]>;tag=[pid]
    To: <sip:[service]@[domain]>[peer_tag_param]
    Call-ID: [call_id]
    CSeq: 2 ACK
    Content-Length: 0

  ]]></send>

  <send retrans="500"><![CDATA[
    BYE [next_url] SIP/2.0
    Via: SIP/2.0/[transport] [local_ip]:[local_port];branch=[branch];rport
    Max-Forwards: 70
    From: <sip:[user]@[domain]>;tag=[pid]
    To: <sip:[service]@[domain]>[peer_tag_param]
    Call-ID: [call_id]
    CSeq: 3 BYE
    Content-Length: 0

  ]]></send>
  <recv response="200"/>
</scenario>
