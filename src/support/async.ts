/** Rejects with the signal's own reason, where `timers/promises` would wrap it. */
export function sleep(ms: number, signal: AbortSignal): Promise<void> {
  let timer: NodeJS.Timeout;
  const elapsed = new Promise<void>((resolve) => (timer = setTimeout(resolve, ms)));
  return untilAborted(elapsed, signal).finally(() => clearTimeout(timer));
}

/** Settles as the work does, or rejects with the signal's reason. The work itself goes on. */
export function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const release = onAbort(signal, () => reject(signal.reason as Error));
    work.then(resolve, reject).finally(release).catch(reject);
  });
}

/** Waits for the work, but no longer than `ms`. */
export async function atMost(ms: number, work: Promise<unknown>): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  await Promise.race([work, new Promise((resolve) => (timer = setTimeout(resolve, ms)))]).finally(() =>
    clearTimeout(timer),
  );
}

/** With no reason given, each abort would make a DOMException and its stack. */
const ENDED = new Error('no longer needed');

const listenersOf = new WeakMap<AbortSignal, Set<() => void>>();

/** Returns a function that withdraws the listener. Node keeps a signal's own in a list, too slow for thousands. */
export function onAbort(signal: AbortSignal, listener: () => void): () => void {
  if (signal.aborted) listener();
  const listeners = listenersOf.get(signal) ?? new Set();
  if (!listenersOf.has(signal)) {
    listenersOf.set(signal, listeners);
    signal.addEventListener('abort', () => listeners.forEach((each) => each()), { once: true });
  }
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Aborts with its parents or by itself. `release` unties it from them. */
export class Scope {
  readonly #controller = new AbortController();
  readonly #ties: (() => void)[];
  readonly signal = this.#controller.signal;

  constructor(...parents: AbortSignal[]) {
    this.#ties = parents.map((parent) => onAbort(parent, () => this.abort(parent.reason)));
  }

  abort(reason: unknown = ENDED): void {
    this.#controller.abort(reason);
  }

  release(): void {
    for (const untie of this.#ties) untie();
  }
}

/** Lets any number of waiters sleep until the next `ring`. */
export class Bell {
  readonly #waiters = new Set<() => void>();

  ring(): void {
    for (const wake of [...this.#waiters]) wake();
  }

  async wait(signal: AbortSignal, atMostMs?: number): Promise<void> {
    let wake = (): void => {};
    const rung = new Promise<void>((resolve) => this.#waiters.add((wake = resolve)));
    const timer = atMostMs === undefined ? undefined : setTimeout(wake, atMostMs);
    try {
      await untilAborted(rung, signal);
    } finally {
      clearTimeout(timer);
      this.#waiters.delete(wake);
    }
  }
}

/** A fixed number of places, handed out in the order asked for. */
export class Places {
  #free: number;
  readonly #queue = new Set<() => void>();

  constructor(count: number) {
    this.#free = count;
  }

  /** Resolves to a function that frees the place, and may be called more than once. */
  async take(): Promise<() => void> {
    if (this.#free > 0) this.#free--;
    else await new Promise<void>((resolve) => this.#queue.add(resolve));
    let held = true;
    return () => {
      if (held) this.#handOn();
      held = false;
    };
  }

  async use<T>(work: () => Promise<T>): Promise<T> {
    const free = await this.take();
    return work().finally(free);
  }

  #handOn(): void {
    const [next] = this.#queue;
    if (next && this.#queue.delete(next)) next();
    else this.#free++;
  }
}

/** Doubles from 0.2 s, with jitter so that many clients do not come back in step. */
export function backoffMs(failures: number, mostMs = 5000): number {
  return Math.min(mostMs, 100 * 2 ** failures) * (0.75 + Math.random() / 4);
}
