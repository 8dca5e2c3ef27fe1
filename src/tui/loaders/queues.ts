import { isDeepStrictEqual } from 'node:util';
import { noteIgnored } from '../../support/debug.ts';
import { explain } from '../../support/errors.ts';
import type { QueuesRead } from '../model/store.ts';
import type { LoaderOptions } from './loader.ts';

/** Other namespaces take quota too, and no watch of ours shows that. */
const POLL_MS = 30_000;
const MIN_INTERVAL_MS = 3000;
/** Kueue updates a queue's status a moment after it admits a Workload. */
const STATUS_DELAY_MS = 1000;

/** Polls the queues while they are on the screen. After a refusal, only opening their page tries again. */
export class QueueLoader {
  readonly #options: LoaderOptions;
  #isReading = false;
  #readAt = -Infinity;
  #dueAt = -Infinity;
  #quotaChanges = 0;
  #shownIn: 'header' | 'page' | undefined;

  constructor(options: LoaderOptions) {
    this.#options = options;
  }

  load(shownIn: 'header' | 'page' | undefined): void {
    const { source, store } = this.#options;
    const now = source.now();
    if (shownIn === 'page' && this.#shownIn !== 'page') this.#dueAt = now;
    this.#shownIn = shownIn;
    if (store.quotaChanges !== this.#quotaChanges && this.#dueAt !== Infinity) {
      this.#dueAt = Math.min(this.#dueAt, Math.max(now + STATUS_DELAY_MS, this.#readAt + MIN_INTERVAL_MS));
    }
    this.#quotaChanges = store.quotaChanges;
    if (shownIn && !this.#isReading && now >= this.#dueAt) void this.#read(shownIn === 'page', now);
  }

  async #read(withDetails: boolean, now: number): Promise<void> {
    const { source, store } = this.#options;
    [this.#isReading, this.#readAt, this.#dueAt] = [true, now, now + POLL_MS];
    const read = await source.readQueues(withDetails).then(
      (listing): QueuesRead => (listing ? { listing } : { problem: 'This cluster has no Kueue.' }),
      (error: unknown) => (noteIgnored('read the queues', error), { problem: `Error: ${explain(error)}` }),
    );
    this.#isReading = false;
    if ('problem' in read) this.#dueAt = Infinity;
    if (isDeepStrictEqual(read, store.queues)) return;
    store.setQueues(read);
    this.#options.onChange();
  }
}
