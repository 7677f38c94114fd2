import { Failure, type FailureCode } from '../../base/failure.ts';

export const TEMPORARILY_UNAVAILABLE = 480;
export const BUSY_HERE = 486;
export const DECLINE = 603;

const FAILURES: Record<number, FailureCode> = {
  401: 'refused',
  403: 'refused',
  404: 'bad_address',
  407: 'refused',
  412: 'clocks_differ',
  415: 'incompatible',
  429: 'too_many_requests',
  480: 'unavailable',
  484: 'bad_address',
  488: 'incompatible',
  502: 'domain_unreachable',
  503: 'overloaded',
  504: 'domain_unreachable',
  604: 'bad_address',
  606: 'incompatible',
};

export const failureOfStatus = (status: number): Failure => new Failure(FAILURES[status] ?? 'unexpected');
