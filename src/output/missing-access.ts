import type { OptionalSource } from '../events/events.ts';
import { listed } from '../support/text.ts';

/** Refusals come one after the other, as each source is first needed. */
const GATHER_MS = 600;

/** Gathers refused sources into one notice, and tells of each once. */
export class MissingAccess {
  readonly #tell: (message: string) => void;
  readonly #untold = new Set<OptionalSource>();
  readonly #told = new Set<OptionalSource>();
  #timer: NodeJS.Timeout | undefined;

  constructor(tell: (message: string) => void) {
    this.#tell = tell;
  }

  note(source: OptionalSource, readable: boolean): void {
    if (readable) this.#untold.delete(source);
    else if (!this.#told.has(source)) this.#untold.add(source);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.flush(), GATHER_MS).unref();
  }

  flush(): void {
    const sources = [...this.#untold];
    this.#untold.clear();
    for (const source of sources) this.#told.add(source);
    if (sources.length > 0) this.#tell(missingAccessText(sources));
  }
}

const SOURCES: Record<OptionalSource, [resource: string, cost: string]> = {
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
