import type { Readable } from 'node:stream';
import { onAbort } from '../support/abort.ts';

/** Reads until the stream ends or the signal aborts. Unlike the stream's own iterator, it leaves the rest for the next reader. */
export async function* readChunks(stream: Readable, signal: AbortSignal): AsyncGenerator<Buffer, void> {
  for (let chunk; (chunk = await nextChunk(stream, signal));) yield chunk;
}

function nextChunk(stream: Readable, signal: AbortSignal): Promise<Buffer | undefined> {
  if (stream.errored) return Promise.reject(stream.errored);
  if (stream.readableEnded || signal.aborted) return Promise.resolve(undefined);
  return new Promise((resolve, reject) => {
    const stop = (): void => {
      unsubscribe();
      stream.off('data', onData).off('end', onData).off('error', onError).pause();
    };
    const onData = (chunk?: Buffer): void => (stop(), resolve(chunk));
    const onError = (error: Error): void => (stop(), reject(error));
    const unsubscribe = onAbort(signal, onData);
    stream.on('data', onData).on('end', onData).on('error', onError).resume();
  });
}
