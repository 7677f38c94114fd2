import type { Application } from './application.ts';

/** Which applications take new requests of each method. */
export class Routes {
  readonly #byMethod = new Map<string, Set<Application>>();

  add(method: string, app: Application): void {
    this.#byMethod.set(method, (this.#byMethod.get(method) ?? new Set()).add(app));
  }

  remove(method: string, app: Application): void {
    const apps = this.#byMethod.get(method);
    if (apps?.delete(app) && apps.size === 0) this.#byMethod.delete(method);
  }

  removeAll(app: Application): void {
    for (const method of this.#byMethod.keys()) this.remove(method, app);
  }

  /** The earliest that is not congested; later ones are its standbys. */
  pick(method: string): Application | undefined {
    for (const app of this.#byMethod.get(method) ?? []) if (!app.congested) return app;
    return undefined;
  }
}
