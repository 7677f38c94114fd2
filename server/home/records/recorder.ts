/** Writes call records. They hold pseudonyms only, whatever the mode of the call. */

import { randomBytes } from 'node:crypto';
import { formatAddress, isDomain } from '../../../shared/base/address.ts';
import { STORE_LIMITS } from '../../../shared/base/limits.ts';
import { suiteOf } from '../../../shared/sealed-id/format.ts';
import type { Mode } from '../../../shared/sealed-id/modes.ts';
import { type PublicKey, seal } from '../../../shared/sealed-id/seal.ts';
import type { Provenance } from '../../../shared/sip/headers.ts';
import { DAY_SECONDS } from '../../base/clock.ts';
import type { Log } from '../../base/log.ts';
import type { Party } from '../../sip/protocol/party.ts';
import type { Tables } from '../../storage/sql/schema.ts';
import type { DataFolder } from '../keys/data-folder.ts';
import type { CurrentKeys, Keyring } from '../keys/keyring.ts';

/** A call that is over. Its parties are as they came in the INVITE, so sealed IDs are still sealed. */
export interface PastCall {
  from: Party;
  to: Party;
  mode: Mode;
  provenance: Provenance;
  /** The users of this domain who made the call and whom it rang, if there are any. */
  caller: string | undefined;
  callee: string | undefined;
  started: number;
  /** How long it was connected. */
  seconds: number | undefined;
  status: number;
}

const ROWS_PER_INSERT = 100;

/** A clear ID is left out. So is a host that is no domain, because it may be a phone's address. */
function withoutClearId(party: Party): string {
  if (!isDomain(party.domain)) return 'unknown.invalid';
  return suiteOf(party.user) ? formatAddress(party) : party.domain;
}

export class Recorder {
  readonly #domain: DataFolder;
  readonly #keyring: Keyring;
  readonly #log: Log;
  readonly #waiting: (PastCall & { id: string })[] = [];
  #lost = 0;

  constructor(domain: DataFolder, keyring: Keyring, log: Log) {
    this.#domain = domain;
    this.#keyring = keyring;
    this.#log = log;
  }

  /** No call waits for its record. */
  readonly add = (call: PastCall): void => {
    if (this.#waiting.length >= STORE_LIMITS.waitingRecords) this.#lost++;
    else this.#waiting.push({ ...call, id: randomBytes(8).toString('hex') });
  };

  /** One at a time. If it fails, the records go on waiting. */
  async flush(): Promise<void> {
    while (this.#waiting.length > 0) {
      const keys = await this.#keyring.current();
      const rows = await Promise.all(
        this.#waiting.slice(0, ROWS_PER_INSERT).map((call) => this.#rowOf(call, keys)),
      );
      await this.#domain.db
        .insertInto('call_records')
        .values(rows)
        .onConflict((conflict) => conflict.doNothing())
        .execute();
      this.#waiting.splice(0, rows.length);
    }
    if (this.#lost > 0)
      this.#log.error({ lost: this.#lost }, 'Call records were lost while the store was down');
    this.#lost = 0;
  }

  /**
   * Anyone can seal any name, and a ticket stops opening when its device goes. So the users whom this home
   * itself authenticated and rang are sealed anew, already expired, and only these copies are ever opened.
   */
  async #rowOf(call: PastCall & { id: string }, keys: CurrentKeys): Promise<Tables['call_records']> {
    const { id, started, status } = call;
    const { domain, records } = this.#domain.config;
    const key = keys.sealing.find(({ suite }) => suite === 'ecies') as PublicKey;
    const sealed = (user?: string) => (user ? seal({ user, expires: started }, domain, key) : null);
    return {
      id,
      started,
      seconds: call.seconds ?? null,
      status,
      mode: call.mode,
      provenance: call.provenance,
      caller: withoutClearId(call.from),
      callee: withoutClearId(call.to),
      sealed_caller: await sealed(call.caller),
      sealed_callee: await sealed(call.callee),
      generation: keys.number,
      expires: started + records.retention_days * DAY_SECONDS,
    };
  }
}
