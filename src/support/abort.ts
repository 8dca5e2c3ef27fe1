/** With no reason given, each abort would build a DOMException and its stack trace. */
const NO_LONGER_NEEDED = new Error('no longer needed');

const listenersOf = new WeakMap<AbortSignal, Set<() => void>>();

/** Resolves or rejects as the work does, or rejects with the signal's reason. The work is not cancelled. */
export function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const unsubscribe = onAbort(signal, () => reject(signal.reason as Error));
    work.then(resolve, reject).finally(unsubscribe).catch(reject);
  });
}

/** Returns a function that removes the listener. Node keeps a signal's listeners in a list, too slow for thousands. */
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

/** An AbortController that also aborts when any of its parents does. */
export class AbortScope {
  readonly #controller = new AbortController();
  readonly #unsubscribers: (() => void)[];
  readonly signal = this.#controller.signal;

  constructor(...parents: AbortSignal[]) {
    this.#unsubscribers = parents.map((parent) => onAbort(parent, () => this.abort(parent.reason)));
  }

  abort(reason: unknown = NO_LONGER_NEEDED): void {
    this.#controller.abort(reason);
  }

  /** Stops listening to the parents, which would otherwise keep this scope alive. */
  release(): void {
    for (const unsubscribe of this.#unsubscribers) unsubscribe();
  }

  /** Aborts and releases. */
  close(): void {
    this.abort();
    this.release();
  }
}
