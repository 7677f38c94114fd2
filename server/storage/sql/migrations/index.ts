import type { Migration } from 'kysely';
import { firstRelease } from './001-first-release.ts';
import { links } from './002-links.ts';
import { recovery } from './003-recovery.ts';
import { push } from './004-push.ts';
import { operators } from './005-operators.ts';
import { cluster } from './006-cluster.ts';
import { postdated } from './007-postdated.ts';
import { guestPages } from './008-guest-pages.ts';
import { pushKeys } from './009-push-keys.ts';
import { messages } from './010-messages.ts';
import { helplines } from './011-helplines.ts';
import { renewals } from './012-renewals.ts';

/** Applied in the order of their names. A released migration is never changed. */
export const migrations: Record<string, Migration> = {
  '001-first-release': firstRelease,
  '002-links': links,
  '003-recovery': recovery,
  '004-push': push,
  '005-operators': operators,
  '006-cluster': cluster,
  '007-postdated': postdated,
  '008-guest-pages': guestPages,
  '009-push-keys': pushKeys,
  '010-messages': messages,
  '011-helplines': helplines,
  '012-renewals': renewals,
};
