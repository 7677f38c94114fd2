/** The named values of one account, on disk or in memory. Reads and writes take effect in the order of the calls. */
export interface Records {
  /** Random. It names the account towards other tabs. */
  readonly id: string;
  /** Those whose names begin with `prefix`, in the order of their names. */
  read<T>(prefix: string): Promise<T[]>;
  /** All or nothing. A value is JSON or a `CryptoKey`, and `undefined` deletes. Names that begin with `clear` go first. */
  write(values: Record<string, unknown>, clear?: string): Promise<void>;
  close(): void;
}
