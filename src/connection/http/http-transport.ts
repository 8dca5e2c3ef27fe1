import { setMaxListeners } from 'node:events';
import { untilAborted } from '../../support/abort.ts';
import { noteIgnored } from '../../support/debug.ts';
import { UserError, explain } from '../../support/errors.ts';
import type { ClientCertificate, CredentialCache, Credentials } from '../credentials/cache.ts';
import { NetworkError, type HttpReply, type HttpRequest, type Transport } from '../transport.ts';
import { Dialer } from './dialer.ts';
import type { Endpoint } from './endpoint.ts';
import { type OutgoingRequest, type RequestHeaders, type RawReply } from './outgoing-request.ts';
import { ReplayableError, describeFailure, timeoutError, startDeadline } from './errors.ts';
import { Pool } from './pool.ts';
import { replyOf } from './reply.ts';

const MAX_REPLAYS = 3;
const WATCH = /[?&]watch=/;

type HttpTransportOptions = {
  endpoint: Endpoint;
  credentials: CredentialCache;
  headers: RequestHeaders;
  trace: ((line: string) => void) | undefined;
};

export class HttpTransport implements Transport {
  readonly #options: HttpTransportOptions;
  #current: { pool: Pool; certificate: ClientCertificate | undefined } | undefined;
  #retired: Pool[] = [];
  #hasAuthenticated = false;
  #isClosed = false;

  constructor(options: HttpTransportOptions) {
    this.#options = options;
  }

  async send(request: HttpRequest): Promise<HttpReply> {
    setMaxListeners(0, request.signal);
    for (let isRetry = false; ; isRetry = true) {
      const credentials = await this.#credentials(request.signal);
      const raw = await this.#roundTrip(request, credentials);
      if (raw.status !== 401) this.#hasAuthenticated = true;
      if (raw.status !== 401 || isRetry) return replyOf(raw, request.signal);
      raw.cancel();
      this.#options.credentials.reject(credentials);
    }
  }

  async dialAhead(timeoutMs: number, signal: AbortSignal): Promise<void> {
    await this.#poolFor(await this.#credentials(signal)).dialAhead(timeoutMs);
  }

  close(): void {
    this.#isClosed = true;
    this.#options.credentials.close();
    for (const pool of [this.#current?.pool, ...this.#retired]) pool?.close();
  }

  async #credentials(signal: AbortSignal): Promise<Credentials> {
    try {
      signal.throwIfAborted();
      return await untilAborted(this.#options.credentials.get(), signal);
    } catch (error) {
      signal.throwIfAborted();
      throw this.#classifyError(error, false);
    }
  }

  async #roundTrip(request: HttpRequest, credentials: Credentials): Promise<RawReply> {
    const { endpoint, trace } = this.#options;
    const startedAt = Date.now();
    const traceResult = (result: string): void =>
      trace?.(`${request.method} ${endpoint.address}${request.path} ${result} in ${Date.now() - startedAt}ms`);
    const controller = new AbortController();
    const onAbort = (): void => controller.abort(request.signal.reason);
    request.signal.addEventListener('abort', onAbort);
    const cancelDeadline = startDeadline(request.responseTimeoutMs, () =>
      controller.abort(timeoutError(request.responseTimeoutMs)),
    );
    let mayHaveArrived = false;
    const outgoing: OutgoingRequest = {
      method: request.method,
      body: request.body,
      lane: request.lane,
      upgrade: request.upgrade,
      responseTimeoutMs: request.responseTimeoutMs,
      path: endpoint.basePath + request.path,
      headers: this.#headers(request, credentials),
      signal: controller.signal,
      onSent: (sent) => (mayHaveArrived = sent),
    };
    try {
      request.signal.throwIfAborted();
      const raw = await untilAborted(sendWithReplay(this.#poolFor(credentials), outgoing), controller.signal);
      traceResult(`${raw.status} (${raw.version})`);
      return raw;
    } catch (error) {
      request.signal.throwIfAborted();
      traceResult(`failed (${describeFailure(error)})`);
      throw this.#classifyError(error, mayHaveArrived);
    } finally {
      cancelDeadline();
      request.signal.removeEventListener('abort', onAbort);
    }
  }

  #headers({ headers, body, lane, path }: HttpRequest, { authorization }: Credentials): RequestHeaders {
    // gzip would buffer the lines of a watch or a log.
    const useGzip = this.#options.endpoint.wantsCompression && lane === 'control' && !WATCH.test(path);
    return {
      ...this.#options.headers,
      ...headers,
      ...(authorization && { authorization }),
      ...(body && { 'content-length': String(body.length) }),
      ...(useGzip && { 'accept-encoding': 'gzip' }),
    };
  }

  /** A client certificate is presented only in the TLS handshake, so a new one needs new connections. */
  #poolFor({ certificate }: Credentials): Pool {
    if (this.#isClosed) throw new Error('the connection was closed');
    const current = this.#current;
    const isSame = current?.certificate?.cert === certificate?.cert && current?.certificate?.key === certificate?.key;
    if (current && isSame) return current.pool;
    if (current) {
      current.pool.retire();
      this.#retired = [...this.#retired.filter(({ dialer }) => dialer.hasSockets), current.pool];
    }
    this.#current = { pool: new Pool(new Dialer(this.#options.endpoint, certificate)), certificate };
    return this.#current.pool;
  }

  /**
   * After a first success, a failing plugin or an untrusted certificate is more likely a network problem, such as a
   * captive portal, than bad configuration. So it becomes retryable.
   */
  #classifyError(error: unknown, mayHaveArrived: boolean): Error {
    if (error instanceof UserError && !this.#hasAuthenticated) return error;
    const message = error instanceof UserError ? explain(error).replace(/\.$/, '') : describeFailure(error);
    return new NetworkError(message, { mayHaveArrived, cause: error });
  }
}

async function sendWithReplay(pool: Pool, outgoing: OutgoingRequest): Promise<RawReply> {
  for (let replays = 0; ; replays++) {
    try {
      return await pool.send(outgoing);
    } catch (error) {
      if (!(error instanceof ReplayableError) || replays === MAX_REPLAYS) throw error;
      noteIgnored(`send ${outgoing.method} ${outgoing.path}`, error);
    }
  }
}
