import { NetworkError, type HttpReply } from './transport.ts';

export class IdleTimeoutError extends NetworkError {
  constructor() {
    super('the connection went silent', { mayHaveArrived: true });
  }
}

/**
 * The body's chunks. Throws `IdleTimeoutError` once `isTooLong` says so of a wait for the next one; the caller then aborts the
 * request. Time that the caller spends on a chunk does not count, since a slow reader is not an idle link.
 */
export async function* chunksOf(
  reply: HttpReply,
  isTooLong: (silentMs: number) => boolean,
): AsyncGenerator<Buffer, void> {
  const TICK_MS = 1000;
  const chunks = reply.body[Symbol.asyncIterator]();
  let waiting: { ticks: number; fail: (error: Error) => void } | undefined;
  // Counting ticks, not the clock, keeps a stopped process from taking its own pause for silence.
  const timer = setInterval(() => {
    if (waiting && isTooLong(waiting.ticks++ * TICK_MS)) waiting.fail(new IdleTimeoutError());
  }, TICK_MS);
  try {
    for (;;) {
      const next = await new Promise<IteratorResult<Buffer>>((resolve, fail) => {
        waiting = { ticks: 0, fail };
        chunks.next().then(resolve, fail);
      });
      waiting = undefined;
      if (next.done) return;
      yield next.value;
    }
  } finally {
    clearInterval(timer);
  }
}

export async function wholeBody(reply: HttpReply, mostSilenceMs: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of chunksOf(reply, (silentMs) => silentMs >= mostSilenceMs)) chunks.push(chunk);
  return Buffer.concat(chunks);
}
