<?xml version="1.0" encoding="UTF-8"?>
<!-- Rings, answers and waits for BYE. It runs beside register.xml, as SIPp's out-of-call scenario. -->
<scenario name="answer">
  <Global variables="finished"/>

  <recv request="INVITE"/>
  <send><![CDATA[
    SIP/2.0 180 Ringing
    [last_Via:]
    [last_From:]
    [last_To:];tag=[pid]
    [last_Call-ID:]
    [last_CSeq:]
    Contact: <sip:[user]@[local_ip]:[local_port];transport=[transport]>
    Content-Length: 0

  ]]></send>
  <send retrans="500"><![CDATA[
    SIP/2.0 200 OK
    [last_Via:]
    [last_From:]
    [last_To:];tag=[pid]
    [last_Call-ID:]
    [last_CSeq:]
    Contact: <sip:[user]@[local_ip]:[local_port];transport=[transport]>
    Content-Type: application/sdp
    Content-Length: [len]

    v=0
    o=- 2 2 IN IP4 [local_ip]
    s=answer
    c=IN IP4 [local_ip]
    t=0 0
    m=audio [media_port] RTP/AVP 0
  ]]></send>
  <recv request="ACK"/>

  <recv request="BYE"/>
  <send><![CDATA[
    SIP/2.0 200 OK
    [last_Via:]
    [last_From:]
    [last_To:]
    [last_Call-ID:]
    [last_CSeq:]
    Content-Length: 0

  ]]></send>
  <nop><action><assign assign_to="finished" value="1"/></action></nop>
</scenario>
