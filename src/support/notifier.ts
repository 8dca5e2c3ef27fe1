import { untilAborted } from './abort.ts';
import type { Clock } from './clock.ts';

/** Lets any number of callers wait for the next `notify`. */
export class Notifier {
  readonly #clock: Clock;
  readonly #waiters = new Set<() => void>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  notify(): void {
    for (const wake of [...this.#waiters]) wake();
  }

  /** Also resolves once `timeoutMs` has passed. */
  async wait(signal: AbortSignal, timeoutMs?: number): Promise<void> {
    let wake = (): void => {};
    const notified = new Promise<void>((resolve) => this.#waiters.add((wake = resolve)));
    const cancelTimer = timeoutMs === undefined ? undefined : this.#clock.setTimer(timeoutMs, wake);
    try {
      await untilAborted(notified, signal);
    } finally {
      cancelTimer?.();
      this.#waiters.delete(wake);
    }
  }
}
