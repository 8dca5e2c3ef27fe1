import { refOf } from '../../events/job-ref.ts';
import type { JobReport } from '../../state/report.ts';
import type { LoaderOptions } from './loader.ts';

/** The sampler names up to this many Jobs in its selector. */
const MAX_SAMPLED_JOBS = 100;

/** Samples the running Jobs that were on the screen most recently, so that one has a history when it is opened. */
export class UsageLoader {
  readonly #options: LoaderOptions;
  /** How to stop each, by uid, least recently seen first. */
  readonly #sampled = new Map<string, () => void>();

  constructor(options: LoaderOptions) {
    this.#options = options;
  }

  /** An open Job that has no sample yet gets one at once, and so do the first rows. */
  load(visible: readonly JobReport[], isOpen: boolean): void {
    const immediately = isOpen || this.#sampled.size === 0;
    for (const report of visible.slice(0, MAX_SAMPLED_JOBS)) {
      if (report.state !== 'running') continue;
      const stop = this.#sampled.get(report.uid) ?? this.#start(report, immediately);
      this.#sampled.delete(report.uid);
      this.#sampled.set(report.uid, stop);
    }
    for (const [uid, stop] of this.#sampled) {
      if (this.#sampled.size <= MAX_SAMPLED_JOBS) return;
      stop();
      this.#sampled.delete(uid);
      this.#options.store.usage.delete(uid);
    }
  }

  stop(): void {
    for (const stop of this.#sampled.values()) stop();
  }

  #start(report: JobReport, immediately: boolean): () => void {
    const { source, store } = this.#options;
    return source.sampleUsage(
      refOf(report),
      (sample) => {
        store.addSample(report.uid, sample);
        this.#options.onChange();
      },
      immediately,
    );
  }
}
