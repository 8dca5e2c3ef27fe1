import type { OptionalSource } from '../events/events.ts';
import type { Clock } from '../support/clock.ts';
import { listed } from '../support/text.ts';

/** Each source is first read at a different moment, so its 403 arrives on its own. */
const DEBOUNCE_MS = 600;

/** Batches forbidden sources into one notice, and reports each source once. */
export class MissingAccess {
  readonly #clock: Clock;
  readonly #report: (message: string) => void;
  readonly #pending = new Set<OptionalSource>();
  readonly #reported = new Set<OptionalSource>();
  #cancelFlush: (() => void) | undefined;

  constructor(clock: Clock, report: (message: string) => void) {
    this.#clock = clock;
    this.#report = report;
  }

  record(source: OptionalSource, readable: boolean): void {
    if (readable) this.#pending.delete(source);
    else if (!this.#reported.has(source)) this.#pending.add(source);
    this.#cancelFlush?.();
    this.#cancelFlush = this.#clock.setTimer(DEBOUNCE_MS, () => this.flush());
  }

  flush(): void {
    this.#cancelFlush?.();
    const sources = [...this.#pending];
    this.#pending.clear();
    for (const source of sources) this.#reported.add(source);
    if (sources.length > 0) this.#report(missingAccessText(sources));
  }
}

const SOURCES: Record<OptionalSource, [resource: string, neededFor: string]> = {
  jobs: ['jobs', "a parent's pods, exit codes and logs"],
  pods: ['pods', 'exit codes, reasons and logs'],
  logs: ['pods/log', 'logs'],
  events: ['events', 'refused pods and failed mounts'],
  workloads: ['workloads', "Kueue's reasons"],
  localqueues: ['localqueues', "the queue's counts"],
  positions: ['localqueues/pendingworkloads', 'the position in the queue'],
};

export function missingAccessText(sources: readonly OptionalSource[]): string {
  const each = sources.map((source) => `${SOURCES[source][0]} (for ${SOURCES[source][1]})`);
  return `going on without permission to read ${listed(each)}; see kubectl kjob doctor`;
}
