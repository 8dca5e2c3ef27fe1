import { refOf } from '../../events/job-ref.ts';
import { needsLastWords } from '../../state/last-words.ts';
import type { JobReport } from '../../state/report.ts';
import { ignoreError } from '../../support/debug.ts';
import type { LoaderOptions } from './loader.ts';

/** Each read goes through to a kubelet, and rows that were scrolled past meanwhile are never read. */
const MAX_CONCURRENT_READS = 4;

/** Reads the last log line of each Job on the screen that failed with only an exit code, once. */
export class LastWordsLoader {
  readonly #options: LoaderOptions;
  #reads = 0;

  constructor(options: LoaderOptions) {
    this.#options = options;
  }

  load(visible: readonly JobReport[]): void {
    const { source, store } = this.#options;
    for (const report of visible) {
      if (this.#reads >= MAX_CONCURRENT_READS || store.unreadable.has('logs')) return;
      if (store.lastWords.has(report.uid) || !needsLastWords(report)) continue;
      this.#reads++;
      store.lastWords.set(report.uid, undefined);
      void source
        .lastWords(refOf(report))
        .catch(ignoreError('read the last line of a log'))
        .then((words) => {
          this.#reads--;
          if (store.jobs.has(report.uid)) store.lastWords.set(report.uid, words);
          this.#options.onChange();
        });
    }
  }
}
