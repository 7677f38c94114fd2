/** Kamailio's configurations. Each has one worker, so that 180 and 200 keep their order. */
import { LOOPBACK } from '../generator/host.ts';

const PROXY_MODULES = 'tm sl rr pv maxfwd textops siputils sanity usrloc registrar auth';

const common = (modules: string) => `debug=-1
children=1
auto_aliases=no
dns=no
rev_dns=no
${modules.replace(/(\S+) ?/g, 'loadmodule "$1.so"\n')}
modparam("auth", "nonce_count", 1)
modparam("auth", "qop", "auth")`;

/** A stateful proxy on UDP. All users share a password, so it looks none up. */
export const bareProxy = (port: number, password: string): string => `#!KAMAILIO
listen=udp:${LOOPBACK}:${port}
disable_tcp=yes
${common(PROXY_MODULES)}

request_route {
  if (!mf_process_maxfwd_header("70") || !sanity_check()) exit;
  if (has_totag()) {
    if (loose_route()) t_relay();
    exit;
  }
  if (!pv_auth_check("$fd", "${password}", "0", "1")) {
    auth_challenge("$fd", "1");
    exit;
  }
  consume_credentials();
  if (is_method("REGISTER")) {
    save("location");
    exit;
  }
  record_route();
  if (lookup("location")) t_relay();
  else sl_send_reply("480", "Temporarily Unavailable");
}
`;

export interface KamailioDomain {
  name: string;
  ports: { wss: number; tls: number };
  /** Stands in the headers that it hides. Each domain needs its own, to tell them from the other's. */
  mask: string;
}

/** Both domains have the same CA. Only the other domain has to show a certificate. */
export function tlsProfiles(folder: string, { ports }: KamailioDomain): string {
  const profile = (name: string, verify: string) => `[${name}]
method = TLSv1.2+
certificate = ${folder}/cert.pem
private_key = ${folder}/key.pem
ca_list = ${folder}/ca.pem
verify_certificate = ${verify}
require_certificate = ${verify}
`;
  return (
    profile('server:default', 'no') +
    profile(`server:${LOOPBACK}:${ports.tls}`, 'yes') +
    profile('client:default', 'yes')
  );
}

/**
 * What a Sotto domain does for a plain call, each part in Kamailio's cheapest way. It hides its topology with `topoh`,
 * which stores nothing. It keeps registrations in memory, tracks no dialog, and sends no 100. It knows the other domain
 * by its connection, where Sotto checks a signature on every call.
 */
export const fullProxy = (folder: string, own: KamailioDomain, peer: KamailioDomain): string => `#!KAMAILIO
listen=tls:${LOOPBACK}:${own.ports.wss}
listen=tls:${LOOPBACK}:${own.ports.tls}
enable_tls=yes
tcp_children=1
tcp_accept_no_cl=yes
tcp_connection_lifetime=3600
tcp_rd_buf_size=65536
tcp_conn_wq_max=4194304
${common(`tls ${PROXY_MODULES} db_sqlite auth_db xhttp websocket nathelper topoh`)}
modparam("tls", "config", "${folder}/tls.cfg")
modparam("tm", "auto_inv_100", 0)
modparam("auth_db", "db_url", "sqlite:///${folder}/users.db")
modparam("auth_db", "version_table", 0)
modparam("auth_db", "load_credentials", "")
modparam("nathelper|registrar", "received_avp", "$avp(received)")
modparam("topoh", "mask_key", "${own.name}")
modparam("topoh", "mask_ip", "${own.mask}")
modparam("topoh", "mask_callid", 1)
modparam("topoh", "callid_prefix", "${own.mask}-")

request_route {
  if (!mf_process_maxfwd_header("70") || !sanity_check()) exit;
  if (has_totag()) {
    if (loose_route()) {
      if ($du == $null) handle_ruri_alias();
      t_relay();
    }
    exit;
  }
  if ($Rp == ${own.ports.wss}) {
    if (!auth_check("$fd", "subscriber", "1")) {
      auth_challenge("$fd", "1");
      exit;
    }
    consume_credentials();
    if (is_method("REGISTER")) {
      fix_nated_register();
      save("location");
      exit;
    }
    set_contact_alias();
  }
  record_route();
  if ($rd == "${peer.name}") $du = "sip:${LOOPBACK}:${peer.ports.tls};transport=tls";
  else if (lookup("location")) t_on_reply("CALLEE");
  else {
    sl_send_reply("480", "Temporarily Unavailable");
    exit;
  }
  t_relay();
}

onreply_route[CALLEE] {
  set_contact_alias();
}

event_route[xhttp:request] {
  set_reply_no_connect();
  ws_handle_handshake();
}
`;
