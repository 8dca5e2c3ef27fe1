import { NetworkError, type HttpReply } from './transport.ts';

export class IdleTimeoutError extends NetworkError {
  constructor() {
    super('the connection went silent', { mayHaveArrived: true });
  }
}

/**
 * Yields the body's chunks. While it waits for one, it asks `isTimedOut` every second, and throws `IdleTimeoutError` on
 * true; the caller must then abort the request. Time that the caller spends on a chunk is not idle time.
 */
export async function* chunksOf(
  reply: HttpReply,
  isTimedOut: (idleMs: number) => boolean,
): AsyncGenerator<Buffer, void> {
  const TICK_MS = 1000;
  const chunks = reply.body[Symbol.asyncIterator]();
  let waiting: { ticks: number; fail: (error: Error) => void } | undefined;
  // Count ticks instead of reading the clock, so that time spent suspended (Ctrl-Z) does not count as idle.
  const timer = setInterval(() => {
    if (waiting && isTimedOut(waiting.ticks++ * TICK_MS)) waiting.fail(new IdleTimeoutError());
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

export async function readBody(reply: HttpReply, idleTimeoutMs: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of chunksOf(reply, (idleMs) => idleMs >= idleTimeoutMs)) chunks.push(chunk);
  return Buffer.concat(chunks);
}
