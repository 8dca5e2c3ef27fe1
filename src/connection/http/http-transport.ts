import { setMaxListeners } from 'node:events';
import { untilAborted } from '../../support/abort.ts';
import { UserError, explain } from '../../support/errors.ts';
import type { ClientCertificate, CredentialCache, Credentials } from '../credentials/cache.ts';
import { NetworkError, type HttpReply, type HttpRequest, type Transport } from '../transport.ts';
import { Dialer } from './dialer.ts';
import type { Endpoint } from './endpoint.ts';
import { type Exchange, type Headers, type RawReply } from './exchange.ts';
import { Replayable, describeFailure, noAnswer, startDeadline } from './failures.ts';
import { Pool } from './pool.ts';
import { replyOf } from './reply.ts';

const MAX_REPLAYS = 3;
const WATCH = /[?&]watch=/;

type Settings = {
  endpoint: Endpoint;
  credentials: CredentialCache;
  headers: Headers;
  trace: ((line: string) => void) | undefined;
};

export class HttpTransport implements Transport {
  readonly #settings: Settings;
  #current: { pool: Pool; certificate: ClientCertificate | undefined } | undefined;
  #retired: Pool[] = [];
  #hasWorked = false;
  #isClosed = false;

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  async send(request: HttpRequest): Promise<HttpReply> {
    setMaxListeners(0, request.signal);
    for (let isLastTry = false; ; isLastTry = true) {
      const credentials = await this.#credentials(request.signal);
      const raw = await this.#exchange(request, credentials);
      if (raw.status !== 401) this.#hasWorked = true;
      if (raw.status !== 401 || isLastTry) return replyOf(raw, request.signal);
      raw.cancel();
      this.#settings.credentials.reject(credentials);
    }
  }

  close(): void {
    this.#isClosed = true;
    this.#settings.credentials.close();
    for (const pool of [this.#current?.pool, ...this.#retired]) pool?.close();
  }

  async #credentials(signal: AbortSignal): Promise<Credentials> {
    try {
      signal.throwIfAborted();
      return await untilAborted(this.#settings.credentials.get(), signal);
    } catch (error) {
      signal.throwIfAborted();
      throw this.#failure(error, false);
    }
  }

  async #exchange(request: HttpRequest, credentials: Credentials): Promise<RawReply> {
    const { endpoint, trace } = this.#settings;
    const started = Date.now();
    const note = (outcome: string): void =>
      trace?.(`${request.method} ${endpoint.address}${request.path} ${outcome} in ${Date.now() - started}ms`);
    const waiting = new AbortController();
    const giveUp = (): void => waiting.abort(request.signal.reason);
    request.signal.addEventListener('abort', giveUp);
    const cancelDeadline = startDeadline(request.answerWithinMs, () => waiting.abort(noAnswer(request.answerWithinMs)));
    const exchange: Exchange = {
      ...request,
      path: endpoint.basePath + request.path,
      headers: this.#headers(request, credentials),
      signal: waiting.signal,
      isSent: false,
    };
    try {
      request.signal.throwIfAborted();
      const raw = await untilAborted(sendReplaying(this.#poolFor(credentials), exchange), waiting.signal);
      note(`${raw.status} (${raw.version})`);
      return raw;
    } catch (error) {
      request.signal.throwIfAborted();
      note(`failed (${describeFailure(error)})`);
      throw this.#failure(error, exchange.isSent);
    } finally {
      cancelDeadline();
      request.signal.removeEventListener('abort', giveUp);
    }
  }

  #headers({ headers, body, lane, path }: HttpRequest, { authorization }: Credentials): Headers {
    // Compression would hold back the lines of a stream.
    const compresses = this.#settings.endpoint.wantsCompression && lane === 'control' && !WATCH.test(path);
    return {
      ...this.#settings.headers,
      ...headers,
      ...(authorization && { authorization }),
      ...(body && { 'content-length': String(body.length) }),
      ...(compresses && { 'accept-encoding': 'gzip' }),
    };
  }

  /** A certificate is shown in the handshake only, so a new one needs new connections. */
  #poolFor({ certificate }: Credentials): Pool {
    if (this.#isClosed) throw new Error('the connection was closed');
    const current = this.#current;
    const isSame = current?.certificate?.cert === certificate?.cert && current?.certificate?.key === certificate?.key;
    if (current && isSame) return current.pool;
    if (current) {
      current.pool.retire();
      this.#retired = [...this.#retired.filter(({ dialer }) => dialer.hasSockets), current.pool];
    }
    this.#current = { pool: new Pool(new Dialer(this.#settings.endpoint, certificate)), certificate };
    return this.#current.pool;
  }

  /** Once it has worked, a failing plugin or a strange certificate is likelier a hotel's Wi-Fi than a mistake. */
  #failure(error: unknown, mayHaveArrived: boolean): Error {
    if (error instanceof UserError && !this.#hasWorked) return error;
    const message = error instanceof UserError ? explain(error).replace(/\.$/, '') : describeFailure(error);
    return new NetworkError(message, { mayHaveArrived, cause: error });
  }
}

async function sendReplaying(pool: Pool, exchange: Exchange): Promise<RawReply> {
  for (let replays = 0; ; replays++) {
    try {
      return await pool.send(exchange);
    } catch (error) {
      if (!(error instanceof Replayable) || replays === MAX_REPLAYS) throw error;
    }
  }
}
