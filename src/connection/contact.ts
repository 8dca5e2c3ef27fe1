import type { Clock } from '../support/clock.ts';
import { formatDuration } from '../support/duration.ts';
import { UserError } from '../support/errors.ts';

/** A reset that heals at the next try is not worth a notice. */
const NOTICE_AFTER_MS = 1500;
/** A longer pause between two tries means that this machine slept, which is no fault of the server. */
const LONGEST_COUNTED_PAUSE_MS = 70_000;

export type ContactChange = { lost: boolean; since: number; message: string };

export class ContactLost extends UserError {
  override readonly name = 'ContactLost';
}

type Outage = { since: number; lastedMs: number; lastFailureAt: number; announced: boolean };

/** Whether the calls that kjob cannot do without are getting through. One outage spans all that fail together. */
export class Contact {
  readonly #server: string;
  readonly #clock: Clock;
  readonly #onChange: (change: ContactChange) => void;
  readonly #failing = new Set<object>();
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

  /** Notes a failed try of `call`, and returns how long the outage has lasted. */
  failed(call: object, error: Error, isRefusal: boolean): number {
    const now = this.#clock.now();
    if (!isRefusal) this.#lastFailureAt = now;
    this.#failing.add(call);
    const outage = (this.#outage ??= { since: now, lastedMs: 0, lastFailureAt: now, announced: false });
    const pause = now - outage.lastFailureAt;
    if (pause > 0 && pause < LONGEST_COUNTED_PAUSE_MS) outage.lastedMs += pause;
    outage.lastFailureAt = now;
    if (!outage.announced && outage.lastedMs >= NOTICE_AFTER_MS) {
      outage.announced = true;
      const message = `lost contact with ${this.#server} (${error.message}); trying again`;
      this.#onChange({ lost: true, since: outage.since, message });
    }
    return outage.lastedMs;
  }

  /** Notes that `call` fails no more: because it was answered, or else because it was given up. */
  settled(call: object, answered: boolean): void {
    this.#failing.delete(call);
    const outage = this.#outage;
    if (!outage || !answered || this.isFailing) return;
    this.#outage = undefined;
    const message = `contact is back after ${formatDuration(this.#clock.now() - outage.since)}`;
    if (outage.announced) this.#onChange({ lost: false, since: outage.since, message });
  }
}
