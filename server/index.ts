/** The server's public entry: all that is needed to make and run a domain in this process. */
export { type Certified, createAuthority, issueCertificate } from './domain/authority.ts';
export { type Domain, initDomain, openDomain } from './domain/domain.ts';
export { createLog, type Log } from './log.ts';
export { type Service, type ServiceOptions, startService } from './service.ts';
