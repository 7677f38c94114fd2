/** The layers of the server and the client, from the top down. Both the import rules and their picture come from here. */
export const LAYERS = {
  server: {
    cli: 'the commands of the operator',
    app: 'puts a domain together, and runs an entry, the demo, backups and checks',
    http: 'routes, static files, ports and ACME',
    calls: 'the drachtio-srf application, which admits, routes and connects calls',
    relay: 'runs a relay, and connects it to its home',
    home: 'what a domain knows: accounts, keys, links, messages, peers and the plan of its relays',
    sip: 'the SIP engine, and the connection to it',
    storage: 'SQL tables, and short-lived state in memory or Redis',
    base: 'clock, errors, log, settings and certificates',
  },
  web: {
    entries: 'the four pages: app, guest, admin, and transit for the demo',
    views: 'React components and styles',
    features: 'account, vault, contacts, links, messages and push',
    text: 'loads the words of the language in use',
    phone: 'SIP, calls, keys, media and recovery',
    base: 'observable values, and small helpers',
  },
};
