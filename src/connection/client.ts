import { backoffMs } from '../support/backoff.ts';
import { AbortScope } from '../support/abort.ts';
import type { Clock } from '../support/clock.ts';
import { ignoreError } from '../support/debug.ts';
import { formatDuration } from '../support/duration.ts';
import { UserError } from '../support/errors.ts';
import { ApiError, hasCode, isTransient, retryAfterMs, parseStatus } from './api-error.ts';
import { Contact, ContactLost, type ContactChange } from './contact.ts';
import { readBody } from './read-body.ts';
import { NetworkError, type HttpReply, type HttpRequest, type Transport } from './transport.ts';

/**
 * An unreachable server is reported within 10 s. The first request gets the whole timeout. Retries start only within
 * the budget, and get the difference as their timeout.
 */
const INITIAL_TIMEOUT_MS = 8000;
const INITIAL_RETRY_BUDGET_MS = 5000;
const RESPONSE_TIMEOUT_MS = { http2: 65_000, http1: 30_000 };
const BODY_IDLE_TIMEOUT_MS = 30_000;
/** A restarted API server answers 403 until it has loaded its RBAC rules again. */
const TRANSIENT_DENIAL_MS = 20_000;
const MAX_BRIEF_ATTEMPTS = 4;

export type ApiRequest = {
  method?: HttpRequest['method'];
  path: string;
  /** A list repeats its parameter, and keeps its empty items. */
  query?: Record<string, string | number | boolean | readonly string[] | undefined>;
  body?: unknown;
  /** The same for all requests that need the same RBAC permission. Defaults to the path. */
  permissionKey?: string;
  lane?: HttpRequest['lane'];
  upgrade?: HttpRequest['upgrade'];
  /** Replaces the default, but not the user's `--request-timeout`. */
  responseTimeoutMs?: number;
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

/** JSON requests, streams and retries on top of a transport. It knows no resource kind. */
export class Client {
  readonly contact: Contact;
  readonly options: Readonly<ClientOptions>;
  readonly clock: Clock;
  readonly #transport: Transport;
  /** Has an entry for each permission that has worked: the time of the first denial since, if any. */
  readonly #deniedSince = new Map<string, number | undefined>();
  readonly #shownWarnings = new Set<string>();
  /** Undefined until the server has responded once. */
  #protocol: keyof typeof RESPONSE_TIMEOUT_MS | undefined;
  #unreachable: UserError | undefined;
  #initialTimeoutMs = INITIAL_TIMEOUT_MS;
  #clockOffsetMs = 0;

  constructor(transport: Transport, options: ClientOptions) {
    this.#transport = transport;
    this.options = options;
    this.clock = options.clock;
    this.contact = new Contact(options.server, options.clock, options.onContactChange);
  }

  /** The time on the server, because ages are computed from its timestamps. */
  now(): number {
    return this.clock.now() + this.#clockOffsetMs;
  }

  /** True on HTTP/2, where pings detect a dead connection. Otherwise callers need idle timeouts. */
  get isPinged(): boolean {
    return this.#protocol === 'http2';
  }

  /** Does not retry. Rejects with an `ApiError` unless the status is 2xx, or the connection was upgraded. */
  async open(request: ApiRequest): Promise<HttpReply> {
    if (this.#unreachable) throw this.#unreachable;
    const method = request.method ?? 'GET';
    const reply = await this.#transport.send({
      method,
      path: request.path + queryString(request.query),
      headers: { accept: 'application/json, */*', ...contentTypeFor(method, request.body) },
      body: request.body === undefined ? undefined : Buffer.from(JSON.stringify(request.body)),
      lane: request.lane ?? 'control',
      upgrade: request.upgrade,
      responseTimeoutMs:
        this.options.requestTimeoutMs ??
        request.responseTimeoutMs ??
        (this.#protocol ? RESPONSE_TIMEOUT_MS[this.#protocol] : this.#initialTimeoutMs),
      signal: request.signal,
    });
    // An upgrade is always HTTP/1.1, which says nothing about the other connections.
    if (!request.upgrade || !this.#protocol) this.#recordHeaders(reply, method);
    const permission = `${method} ${request.permissionKey ?? request.path}`;
    if (reply.upgraded || (reply.status >= 200 && reply.status < 300)) {
      this.#deniedSince.set(permission, undefined);
      return reply;
    }
    const body = await readBody(reply, BODY_IDLE_TIMEOUT_MS);
    const error = new ApiError(reply.status, parseStatus(reply.status, body.toString()), {
      retryAfter: reply.headers['retry-after'],
    });
    throw this.#isTransientDenial(error, permission) ? error.asTransient() : error;
  }

  /** Does not retry. */
  async json<T>(request: ApiRequest): Promise<T> {
    const scope = new AbortScope(request.signal);
    try {
      const reply = await this.open({ ...request, signal: scope.signal });
      return JSON.parse((await readBody(reply, BODY_IDLE_TIMEOUT_MS)).toString()) as T;
    } catch (error) {
      scope.abort();
      if (!(error instanceof SyntaxError)) throw error;
      throw new NetworkError('the response is not JSON', { mayHaveArrived: true, cause: error });
    } finally {
      scope.release();
    }
  }

  /** For essential requests. Retries transient errors until `reconnectTimeoutMs` is up, then throws `ContactLost`. */
  async retry<T>(attempt: () => Promise<T>, signal: AbortSignal): Promise<T> {
    const requestId = Symbol();
    const startedAt = this.clock.now();
    let gotResponse: boolean | undefined;
    try {
      for (let failures = 1; ; failures++) {
        try {
          const value = await attempt();
          gotResponse = true;
          return value;
        } catch (error) {
          signal.throwIfAborted();
          gotResponse = error instanceof ApiError && !error.isTransient;
          if (!isTransient(error)) throw error;
          const leftMs = this.#protocol
            ? this.#outageBudgetLeftMs(requestId, error)
            : this.#initialBudgetLeftMs(startedAt, error);
          await this.clock.sleep(Math.min(leftMs, Math.max(backoffMs(failures), retryAfterMs(error))), signal);
        }
      }
    } finally {
      this.contact.recordEnd(requestId, gotResponse ?? false);
    }
  }

  /** For optional requests. Retries a few times, and failures do not count as an outage. */
  async retryBriefly<T>(attempt: () => Promise<T>, signal: AbortSignal): Promise<T> {
    const startedAt = this.clock.now();
    for (let failures = 1; ; failures++) {
      try {
        return await attempt();
      } catch (error) {
        if (!isTransient(error) || failures === MAX_BRIEF_ATTEMPTS) throw error;
        if (!this.#protocol) this.#initialBudgetLeftMs(startedAt, error);
        await this.clock.sleep(Math.max(backoffMs(failures), Math.min(2000, retryAfterMs(error))), signal);
      }
    }
  }

  /** For an upgrade that will be sent soon. If this fails, the upgrade connects by itself. */
  dialAhead(signal: AbortSignal): void {
    this.#transport.dialAhead(INITIAL_TIMEOUT_MS, signal).catch(ignoreError('connect ahead', signal));
  }

  close(): void {
    this.#transport.close();
  }

  #outageBudgetLeftMs(requestId: symbol, error: Error): number {
    const { server, reconnectTimeoutMs } = this.options;
    const leftMs = reconnectTimeoutMs - this.contact.recordFailure(requestId, error, hasCode(error, 401, 403, 429));
    if (leftMs > 0) return leftMs;
    throw new ContactLost(`no contact with ${server} for ${formatDuration(reconnectTimeoutMs)}: ${error.message}`, {
      nextStep: 'Check the network and your credentials.',
      cause: error,
    });
  }

  /** Throws once the budget is spent. From then on every other request fails at once too. */
  #initialBudgetLeftMs(startedAt: number, error: Error): number {
    const leftMs = INITIAL_RETRY_BUDGET_MS - (this.clock.now() - startedAt);
    this.#initialTimeoutMs = INITIAL_TIMEOUT_MS - INITIAL_RETRY_BUDGET_MS;
    if (leftMs > 0) return leftMs;
    throw (this.#unreachable = new UserError(`cannot reach ${this.options.server}: ${error.message}`, {
      nextStep: 'Check the network or VPN, and that this is the cluster you mean: kubectl config current-context',
      cause: error,
    }));
  }

  #isTransientDenial(error: ApiError, permission: string): boolean {
    if (error.code === 401) return this.#deniedSince.size > 0;
    // A proxy without a backend answers 404 too, but not with a Status.
    const isProxy404 = error.code === 404 && error.reason === undefined;
    if (error.code !== 403 && !isProxy404) return false;
    if (this.contact.failedWithin(TRANSIENT_DENIAL_MS / 2)) return true;
    // A quota or an admission policy can deny one write after allowing another, so only reads count.
    if (!this.#deniedSince.has(permission) || !permission.startsWith('GET')) return false;
    const since = this.#deniedSince.get(permission) ?? this.clock.now();
    this.#deniedSince.set(permission, since);
    return this.clock.now() - since < TRANSIENT_DENIAL_MS;
  }

  #recordHeaders({ headers, pinged, status }: HttpReply, method: string): void {
    this.#protocol = pinged ? 'http2' : 'http1';
    // The Date header has a resolution of one second, so a small offset is noise.
    const offsetMs = Date.parse(headers['date'] ?? '') - this.clock.now();
    if (status < 300) this.#clockOffsetMs = Math.abs(offsetMs) > 3000 ? offsetMs : 0;
    // Warnings on reads are about API versions that kjob chose, so the user cannot act on them.
    if (method === 'GET') return;
    for (const [, quoted = ''] of (headers['warning'] ?? '').matchAll(/299 \S+ "((?:[^"\\]|\\.)*)"/g)) {
      const warning = quoted.replace(/\\(.)/g, '$1');
      if (!this.#shownWarnings.has(warning)) this.options.warn(warning);
      this.#shownWarnings.add(warning);
    }
  }
}

function queryString(query: ApiRequest['query'] = {}): string {
  const present = Object.entries(query).filter(([, value]) => value !== undefined && value !== '');
  const text = present
    .flatMap(([name, value = '']) => [value].flat().map((item) => `${name}=${encodeURIComponent(item)}`))
    .join('&');
  return text && `?${text}`;
}

function contentTypeFor(method: string, body: unknown): Record<string, string> {
  if (body === undefined) return {};
  return { 'content-type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json' };
}
