import { pipeline, type Readable } from 'node:stream';
import { NetworkError, type HttpReply } from '../transport.ts';
import type { RawReply } from './outgoing-request.ts';
import { describeFailure } from './errors.ts';

export function replyOf(raw: RawReply, signal: AbortSignal): HttpReply {
  const cancel = (): void => raw.cancel();
  if (!raw.upgraded) signal.addEventListener('abort', cancel);
  raw.body.once('close', () => signal.removeEventListener('abort', cancel));
  if (signal.aborted) cancel();
  const headers: HttpReply['headers'] = {};
  for (const [name, value] of Object.entries(raw.headers)) {
    if (!name.startsWith(':')) headers[name] = Array.isArray(value) ? value.join(', ') : value;
  }
  return {
    status: raw.status,
    headers,
    pinged: raw.version === 'HTTP/2',
    body: bodyOf(raw, signal),
    upgraded: raw.upgraded,
  };
}

async function* bodyOf(raw: RawReply, signal: AbortSignal): AsyncGenerator<Buffer> {
  try {
    const source = raw.headers['content-encoding'] === 'gzip' ? await gunzip(raw.body) : raw.body;
    for await (const chunk of source.iterator({ destroyOnReturn: false })) {
      signal.throwIfAborted();
      yield chunk as Buffer;
    }
  } catch (error) {
    signal.throwIfAborted();
    throw new NetworkError(describeFailure(error), { mayHaveArrived: true, cause: error });
  } finally {
    raw.cancel();
  }
}

async function gunzip(stream: Readable): Promise<Readable> {
  const { createGunzip } = await import('node:zlib');
  // An error also destroys the returned stream, so its reader reports it.
  return pipeline(stream, createGunzip(), () => {});
}
