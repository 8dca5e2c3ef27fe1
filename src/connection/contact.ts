import type { Clock } from '../support/clock.ts';
import { formatDuration } from '../support/duration.ts';
import { UserError } from '../support/errors.ts';

/** A connection reset that the next retry fixes is not worth a notice. */
const NOTICE_AFTER_MS = 1500;
/** A longer gap between two attempts means that this machine slept, which does not count towards the outage. */
const MAX_COUNTED_GAP_MS = 70_000;

export type ContactChange = { lost: boolean; since: number; message: string };

export class ContactLost extends UserError {
  override readonly name = 'ContactLost';
}

type Outage = { since: number; durationMs: number; lastFailureAt: number; announced: boolean };

/** Tracks whether essential requests are getting through. Requests that fail at the same time share one outage. */
export class Contact {
  readonly #server: string;
  readonly #clock: Clock;
  readonly #onChange: (change: ContactChange) => void;
  readonly #failing = new Set<symbol>();
  #outage: Outage | undefined;
  #lastFailureAt = -Infinity;

  constructor(server: string, clock: Clock, onChange: (change: ContactChange) => void) {
    this.#clock = clock;
    this.#onChange = onChange;
    this.#server = server;
  }

  get isFailing(): boolean {
    return this.#failing.size > 0;
  }

  failedWithin(ms: number): boolean {
    return this.#clock.now() - this.#lastFailureAt < ms;
  }

  /** Returns how long the outage has lasted. `isDenial`: the server was reached, and answered 401, 403 or 429. */
  recordFailure(requestId: symbol, error: Error, isDenial: boolean): number {
    const now = this.#clock.now();
    if (!isDenial) this.#lastFailureAt = now;
    this.#failing.add(requestId);
    const outage = (this.#outage ??= { since: now, durationMs: 0, lastFailureAt: now, announced: false });
    const gapMs = now - outage.lastFailureAt;
    if (gapMs > 0 && gapMs < MAX_COUNTED_GAP_MS) outage.durationMs += gapMs;
    outage.lastFailureAt = now;
    if (!outage.announced && outage.durationMs >= NOTICE_AFTER_MS) {
      outage.announced = true;
      const message = `lost contact with ${this.#server} (${error.message}); trying again`;
      this.#onChange({ lost: true, since: outage.since, message });
    }
    return outage.durationMs;
  }

  /** Records that a request is no longer retried: it got a response, or its caller gave up. */
  recordEnd(requestId: symbol, gotResponse: boolean): void {
    this.#failing.delete(requestId);
    const outage = this.#outage;
    if (!outage || !gotResponse || this.isFailing) return;
    this.#outage = undefined;
    const message = `contact is back after ${formatDuration(this.#clock.now() - outage.since)}`;
    if (outage.announced) this.#onChange({ lost: false, since: outage.since, message });
  }
}
