import { Observable } from '../../base/observable.ts';

/** A new recovery code has ended the earlier one, and is stored nowhere. So it is kept here until the person has written it down. */
class UnkeptCodes extends Observable<Record<string, string | undefined>> {
  set(address: string, code: string | undefined): void {
    this.update({ [address]: code });
  }
}

/** By address, since the account is opened anew when its keys change. */
export const unkeptCodes = new UnkeptCodes({});
