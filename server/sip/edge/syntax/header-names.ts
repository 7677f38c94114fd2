/** RFC 3261 §7.3.3, and the compact forms that later RFCs added. */
const COMPACT = {
  a: 'Accept-Contact',
  b: 'Referred-By',
  c: 'Content-Type',
  d: 'Request-Disposition',
  e: 'Content-Encoding',
  f: 'From',
  i: 'Call-ID',
  j: 'Reject-Contact',
  k: 'Supported',
  l: 'Content-Length',
  m: 'Contact',
  o: 'Event',
  r: 'Refer-To',
  s: 'Subject',
  t: 'To',
  u: 'Allow-Events',
  v: 'Via',
  x: 'Session-Expires',
  y: 'Identity',
};

const WELL_KNOWN = `Accept Allow Authentication-Info Authorization Content-ID CSeq Expires Max-Forwards
  MIME-Version Min-Expires Min-SE Path Privacy Proxy-Authenticate Proxy-Authorization Proxy-Require RAck Reason
  Record-Route Require Retry-After Route RSeq Server SIP-ETag SIP-If-Match User-Agent WWW-Authenticate`;

const NAMES = new Map<string, string>(Object.entries(COMPACT));
for (const name of [...Object.values(COMPACT), ...WELL_KNOWN.split(/\s+/)]) {
  NAMES.set(name, name).set(name.toLowerCase(), name);
}

/** The usual spelling of a well-known name, if it is written so, compact or in lower case. */
export const knownName = (name: string): string | undefined => NAMES.get(name);

/** The usual spelling. An unknown name keeps its own, unless it is all lower case as drachtio-srf writes them. */
export function canonicalName(name: string): string {
  const exact = NAMES.get(name);
  if (exact) return exact;
  const lower = name.toLowerCase();
  if (name !== lower) return NAMES.get(lower) ?? name;
  return name.replace(/(?<=^|-)(?:id$|[a-z])/g, (start) => start.toUpperCase());
}
