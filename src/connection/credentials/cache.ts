import type { Clock } from '../../support/clock.ts';

export type ClientCertificate = { cert: string; key: string };

export type Credentials = {
  authorization?: string;
  certificate?: ClientCertificate;
  /** Wall-clock time, which keeps running while a laptop sleeps. */
  expiresAt?: number;
};

/** `rejected` holds the credentials that just got a 401. `signal` aborts when the transport closes. */
export type CredentialSource = (request: { rejected?: Credentials; signal: AbortSignal }) => Promise<Credentials>;

/** Fetches credentials once for all callers, and again when they expire or are rejected. */
export class CredentialCache {
  readonly #source: CredentialSource;
  readonly #clock: Clock;
  readonly #closing = new AbortController();
  #current: Credentials | undefined;
  #rejected: Credentials | undefined;
  #fetching: Promise<Credentials> | undefined;

  constructor(source: CredentialSource, clock: Clock) {
    this.#clock = clock;
    this.#source = source;
  }

  async get(): Promise<Credentials> {
    const current = this.#current;
    if (current && current !== this.#rejected && this.#clock.now() < (current.expiresAt ?? Infinity)) return current;
    this.#fetching ??= this.#source({ rejected: this.#rejected, signal: this.#closing.signal })
      .then((fetched) => {
        this.#rejected = undefined;
        return (this.#current = fetched);
      })
      .finally(() => (this.#fetching = undefined));
    return this.#fetching;
  }

  /** A late 401 for credentials that were already replaced changes nothing. */
  reject(credentials: Credentials): void {
    if (credentials === this.#current) this.#rejected = credentials;
  }

  close(): void {
    this.#closing.abort();
  }
}
