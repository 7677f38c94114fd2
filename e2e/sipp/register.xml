<?xml version="1.0" encoding="UTF-8"?>
<!-- Registers (RFC 3261 section 10.2), and keeps the connection until answer.xml has had its call. -->
<scenario name="register">
  <Global variables="finished"/>

  <send retrans="500"><![CDATA[
    REGISTER sip:[domain] SIP/2.0
    Via: SIP/2.0/[transport] [local_ip]:[local_port];branch=[branch];rport
    Max-Forwards: 70
    From: <sip:[user]@[domain]>;tag=[pid]
    To: <sip:[user]@[domain]>
    Call-ID: [call_id]
    CSeq: 1 REGISTER
    Contact: <sip:[user]@[local_ip]:[local_port];transport=[transport]>
    Expires: 300
    Content-Length: 0

  ]]></send>
  <recv response="100" optional="true"/>
  <recv response="401" auth="true"/>

  <send retrans="500"><![CDATA[
    REGISTER sip:[domain] SIP/2.0
    Via: SIP/2.0/[transport] [local_ip]:[local_port];branch=[branch];rport
    Max-Forwards: 70
    From: <sip:[user]@[domain]>;tag=[pid]
    To: <sip:[user]@[domain]>
    Call-ID: [call_id]
    CSeq: 2 REGISTER
    Contact: <sip:[user]@[local_ip]:[local_port];transport=[transport]>
    [authentication]
    Expires: 300
    Content-Length: 0

  ]]></send>
  <recv response="100" optional="true"/>
  <recv response="200"/>

  <label id="wait"/>
  <pause milliseconds="50"/>
  <nop next="end" test="finished"/>
  <nop next="wait"/>
  <label id="end"/>
  <nop/>
</scenario>
