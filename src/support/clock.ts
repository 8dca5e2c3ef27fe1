import { untilAborted } from './abort.ts';

/** The time and timers behind every time limit, retry and poll. Tests inject a subclass that they advance themselves. */
export class Clock {
  /** Milliseconds since the epoch, by this machine's clock. */
  now(): number {
    return Date.now();
  }

  /** Returns a function that cancels the timer. */
  setTimer(ms: number, callback: () => void): () => void {
    const timer = setTimeout(callback, ms);
    return () => clearTimeout(timer);
  }

  /** Rejects with the signal's own reason, where `timers/promises` would wrap it. */
  sleep(ms: number, signal: AbortSignal): Promise<void> {
    let cancel = (): void => {};
    const elapsed = new Promise<void>((resolve) => (cancel = this.setTimer(ms, resolve)));
    return untilAborted(elapsed, signal).finally(cancel);
  }

  /** Waits for the work, but no longer than `ms`. The work is not cancelled. */
  async waitAtMost(ms: number, work: Promise<unknown>): Promise<void> {
    let cancel = (): void => {};
    const elapsed = new Promise<void>((resolve) => (cancel = this.setTimer(ms, resolve)));
    await Promise.race([work, elapsed]).finally(cancel);
  }

  /** A signal that aborts after `ms`. */
  timeout(ms: number): AbortSignal {
    const controller = new AbortController();
    this.setTimer(ms, () => controller.abort(new Error('the server did not answer in time')));
    return controller.signal;
  }
}
