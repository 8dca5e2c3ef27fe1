import { backoffMs } from '../support/backoff.ts';
import { AbortScope } from '../support/abort.ts';
import type { Clock } from '../support/clock.ts';
import { formatDuration } from '../support/duration.ts';
import { UserError } from '../support/errors.ts';
import { ApiError, hasCode, isTransient, retryAfterMs, statusIn } from './api-error.ts';
import { Contact, ContactLost, type ContactChange } from './contact.ts';
import { wholeBody } from './read-body.ts';
import { NetworkError, type HttpReply, type HttpRequest, type Transport } from './transport.ts';

/** A server that never answered is an error within 10 s: it has this long to answer, and new tries for less. */
const FIRST_ANSWER_MS = 8000;
const FIRST_CONTACT_MS = 5000;
const ANSWER_MS = { pinged: 65_000, unpinged: 30_000 };
/** A restarted API server refuses calls until it has read its roles again. */
const PASSING_REFUSAL_MS = 20_000;
const BRIEF_TRIES = 4;

export type ApiRequest = {
  method?: HttpRequest['method'];
  path: string;
  query?: Record<string, string | number | boolean | undefined>;
  body?: unknown;
  /** Calls of one kind need the same permission. */
  permissionKey?: string;
  lane?: HttpRequest['lane'];
  signal: AbortSignal;
};

export type ClientOptions = {
  server: string;
  requestTimeoutMs: number | undefined;
  /** How long an outage may last. Infinity for no limit. */
  reconnectTimeoutMs: number;
  clock: Clock;
  warn(message: string): void;
  onContactChange: (change: ContactChange) => void;
};

/** JSON calls and streams over a transport, and the ways of trying them again. It knows no resource kind. */
export class Client {
  readonly contact: Contact;
  readonly options: Readonly<ClientOptions>;
  readonly clock: Clock;
  readonly #transport: Transport;
  /** For each kind of call that has worked, when it was first refused since. */
  readonly #worked = new Map<string, number | undefined>();
  readonly #warnings = new Set<string>();
  #link: keyof typeof ANSWER_MS | undefined;
  #unreachable: UserError | undefined;
  #firstAnswerMs = FIRST_ANSWER_MS;
  #clockOffsetMs = 0;

  constructor(transport: Transport, options: ClientOptions) {
    this.#transport = transport;
    this.options = options;
    this.clock = options.clock;
    this.contact = new Contact(options.server, options.clock, options.onContactChange);
  }

  /** The server's clock, since ages are counted from its timestamps. */
  now(): number {
    return this.clock.now() + this.#clockOffsetMs;
  }

  /** Whether a silent link is noticed without idle timers. */
  get isPinged(): boolean {
    return this.#link === 'pinged';
  }

  /** One try. Rejects with an `ApiError` unless the server answers with success. */
  async open(call: ApiRequest): Promise<HttpReply> {
    if (this.#unreachable) throw this.#unreachable;
    const method = call.method ?? 'GET';
    const reply = await this.#transport.send({
      method,
      path: call.path + queryString(call.query),
      headers: { accept: 'application/json, */*', ...contentTypeFor(method, call.body) },
      body: call.body === undefined ? undefined : Buffer.from(JSON.stringify(call.body)),
      lane: call.lane ?? 'control',
      answerWithinMs: this.options.requestTimeoutMs ?? (this.#link ? ANSWER_MS[this.#link] : this.#firstAnswerMs),
      signal: call.signal,
    });
    this.#learnFrom(reply, method);
    const kind = `${method} ${call.permissionKey ?? call.path}`;
    if (reply.status >= 200 && reply.status < 300) {
      this.#worked.set(kind, undefined);
      return reply;
    }
    const body = await wholeBody(reply, ANSWER_MS.unpinged);
    const error = new ApiError(reply.status, statusIn(body.toString()), { retryAfter: reply.headers['retry-after'] });
    throw this.#isPassingRefusal(error, kind) ? error.asTransient() : error;
  }

  /** One try. */
  async json<T>(call: ApiRequest): Promise<T> {
    const scope = new AbortScope(call.signal);
    try {
      const reply = await this.open({ ...call, signal: scope.signal });
      return JSON.parse((await wholeBody(reply, ANSWER_MS.unpinged)).toString()) as T;
    } catch (error) {
      scope.abort();
      if (!(error instanceof SyntaxError)) throw error;
      throw new NetworkError('its answer is not JSON', { mayHaveArrived: true, cause: error });
    } finally {
      scope.release();
    }
  }

  /** For what kjob cannot do without: tries until the outage has lasted too long, then throws `ContactLost`. */
  async retry<T>(attempt: () => Promise<T>, signal: AbortSignal): Promise<T> {
    const call = {};
    const startedAt = this.clock.now();
    let answered: boolean | undefined;
    try {
      for (let failures = 1; ; failures++) {
        try {
          const value = await attempt();
          answered = true;
          return value;
        } catch (error) {
          signal.throwIfAborted();
          answered = error instanceof ApiError && !error.isTransient;
          if (!isTransient(error)) throw error;
          const leftMs = this.#link ? this.#outageLeftMs(call, error) : this.#firstContactLeftMs(startedAt, error);
          await this.clock.sleep(Math.min(leftMs, Math.max(backoffMs(failures), retryAfterMs(error))), signal);
        }
      }
    } finally {
      this.contact.settled(call, answered ?? false);
    }
  }

  /** For what kjob can do without: a few tries, whose failure is no outage. */
  async retryBriefly<T>(attempt: () => Promise<T>, signal: AbortSignal): Promise<T> {
    const startedAt = this.clock.now();
    for (let failures = 1; ; failures++) {
      try {
        return await attempt();
      } catch (error) {
        if (!isTransient(error) || failures === BRIEF_TRIES) throw error;
        if (!this.#link) this.#firstContactLeftMs(startedAt, error);
        await this.clock.sleep(Math.max(backoffMs(failures), Math.min(2000, retryAfterMs(error))), signal);
      }
    }
  }

  close(): void {
    this.#transport.close();
  }

  #outageLeftMs(call: object, error: Error): number {
    const { server, reconnectTimeoutMs } = this.options;
    const leftMs = reconnectTimeoutMs - this.contact.failed(call, error, hasCode(error, 401, 403, 429));
    if (leftMs > 0) return leftMs;
    throw new ContactLost(`no contact with ${server} for ${formatDuration(reconnectTimeoutMs)}: ${error.message}`, {
      nextStep: 'Check the network and your credentials.',
      cause: error,
    });
  }

  /** Once that time is up, no other call tries either. */
  #firstContactLeftMs(startedAt: number, error: Error): number {
    const leftMs = FIRST_CONTACT_MS - (this.clock.now() - startedAt);
    this.#firstAnswerMs = FIRST_ANSWER_MS - FIRST_CONTACT_MS;
    if (leftMs > 0) return leftMs;
    throw (this.#unreachable = new UserError(`cannot reach ${this.options.server}: ${error.message}`, {
      nextStep: 'Check the network or VPN, and that this is the cluster you mean: kubectl config current-context',
      cause: error,
    }));
  }

  #isPassingRefusal(error: ApiError, kind: string): boolean {
    if (error.code === 401) return this.#worked.size > 0;
    // A proxy without a backend answers 404 too, but not with a Status.
    const isStray404 = error.code === 404 && error.reason === undefined;
    if (error.code !== 403 && !isStray404) return false;
    if (this.contact.failedWithin(PASSING_REFUSAL_MS / 2)) return true;
    // Quotas and policies refuse one write and not the next.
    if (!this.#worked.has(kind) || !kind.startsWith('GET')) return false;
    const since = this.#worked.get(kind) ?? this.clock.now();
    this.#worked.set(kind, since);
    return this.clock.now() - since < PASSING_REFUSAL_MS;
  }

  #learnFrom({ headers, pinged, status }: HttpReply, method: string): void {
    this.#link = pinged ? 'pinged' : 'unpinged';
    // The header has whole seconds, so a small offset means nothing.
    const offsetMs = Date.parse(headers['date'] ?? '') - this.clock.now();
    if (status < 300) this.#clockOffsetMs = Math.abs(offsetMs) > 3000 ? offsetMs : 0;
    // Warnings on reads concern API versions that kjob chose, not the user.
    if (method === 'GET') return;
    for (const [, quoted = ''] of (headers['warning'] ?? '').matchAll(/299 \S+ "((?:[^"\\]|\\.)*)"/g)) {
      const warning = quoted.replace(/\\(.)/g, '$1');
      if (!this.#warnings.has(warning)) this.options.warn(warning);
      this.#warnings.add(warning);
    }
  }
}

function queryString(query: ApiRequest['query'] = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== '');
  const text = given.map(([name, value]) => `${name}=${encodeURIComponent(value ?? '')}`).join('&');
  return text && `?${text}`;
}

function contentTypeFor(method: string, body: unknown): Record<string, string> {
  if (body === undefined) return {};
  return { 'content-type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json' };
}
