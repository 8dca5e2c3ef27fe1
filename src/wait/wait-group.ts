import type { Cluster } from '../cluster/cluster.ts';
import type { EndEvent } from '../events/events.ts';
import { LastWordsReader } from '../logs/last-words.ts';
import { restartAttemptOf, typedNameOf } from '../objects/job.ts';
import { namespaceOf, type Job } from '../objects/kubernetes.ts';
import { typedName } from '../state/names.ts';
import { AbortScope } from '../support/abort.ts';
import { EXIT } from '../support/exit-codes.ts';
import { Tracker } from '../track/tracker.ts';
import { WatchFeed } from '../track/watch-feed.ts';
import { setDeadline } from './deadline.ts';
import { timedOut, WaitStopped } from './errors.ts';
import { followJob, type FollowResult } from './follow-job.ts';
import type { WaitOptions } from './options.ts';

const LAST_WORDS_TIMEOUT_MS = 3000;

export type WaitGroupOptions = {
  /** The Jobs are yet to be created. */
  areNew?: boolean;
  /** The user's selector, which matched all the Jobs. */
  labelSelector?: string;
  /** No more Jobs than this are followed at a time. */
  maxActive?: number;
  /** Giving up on a Job can lead to deleting it. */
  mayDelete?: boolean;
  /** The live view's tracker, which then serves the Jobs of its namespace too. */
  sharedTracker?: Tracker;
  /** When `--timeout` began to count, if that was earlier. */
  startedAt?: number;
};

/** The Jobs that one command waits for. They share `--timeout`, `--fail-fast`, and a tracker for each namespace. */
export class WaitGroup {
  /** Aborts once no further Job should be submitted. */
  readonly signal: AbortSignal;
  readonly #options: WaitOptions;
  readonly #mayDelete: boolean;
  readonly #lastWords: LastWordsReader | undefined;
  readonly #trackers = new Map<string, Tracker>();
  readonly #lifetime: AbortScope;
  readonly #stopWaiting = new AbortScope();
  readonly #cancelTimeout: () => void;

  constructor(
    cluster: Cluster,
    jobs: readonly Job[],
    options: WaitOptions,
    { areNew = false, labelSelector, maxActive, mayDelete = false, sharedTracker, startedAt }: WaitGroupOptions = {},
  ) {
    this.#options = options;
    this.#mayDelete = mayDelete;
    if (options.wantsSummary && jobs.length > 1) this.#lastWords = new LastWordsReader(cluster, LAST_WORDS_TIMEOUT_MS);
    this.#lifetime = new AbortScope(options.signal);
    const { signal } = this.#lifetime;
    if (sharedTracker?.namespace) this.#trackers.set(sharedTracker.namespace, sharedTracker);
    for (const namespace of new Set(jobs.map(namespaceOf))) {
      const own = jobs.filter((job) => namespaceOf(job) === namespace);
      const scope = { namespace, jobs: own, labelSelector, areNew, maxActive };
      const shared = sharedTracker?.namespace === namespace ? sharedTracker : undefined;
      const tracker = shared ?? new Tracker({ cluster, scope, feed: WatchFeed, signal, sink: options.sink });
      this.#trackers.set(namespace, tracker);
    }
    const trackerSignals = [...this.#trackers.values()].map((tracker) => tracker.signal);
    this.signal = new AbortScope(signal, this.#stopWaiting.signal, ...trackerSignals).signal;
    const { timeoutMs } = options.limits;
    const { clock } = cluster;
    this.#cancelTimeout = setDeadline(clock, (startedAt ?? clock.now()) + timeoutMs, () =>
      this.#stopWaiting.abort(timedOut(timeoutMs)),
    );
  }

  /** Aborts with a `WaitStopped`, at `--timeout` or `--fail-fast`. */
  get stopWaiting(): AbortSignal {
    return this.#stopWaiting.signal;
  }

  /** The Jobs that the watches have shown to exist. */
  get existingJobs(): Job[] {
    return [...this.#trackers.values()].flatMap(({ cache }) => [...cache.jobs.values()]);
  }

  async start(): Promise<void> {
    await Promise.all([...this.#trackers.values()].map((tracker) => tracker.start()));
  }

  follow(job: Job): Promise<FollowResult> {
    const tracker = this.#trackers.get(namespaceOf(job));
    if (!tracker) throw new Error(`${typedNameOf(job)} is not in this group`);
    const { stopWaiting } = this;
    // `--queue-timeout` limits only the wait for a run's first admission.
    const limits = { ...this.#options.limits, ...(restartAttemptOf(job) > 0 && { queueTimeoutMs: Infinity }) };
    return followJob(job, {
      tracker,
      options: { ...this.#options, limits },
      stopWaiting,
      mayDelete: this.#mayDelete,
      lastWords: this.#lastWords,
    });
  }

  /** Sends the event, and under `--fail-fast` stops waiting for the others if this Job did not succeed. */
  end(event: EndEvent): void {
    void this.#options.sink(event);
    if (!this.#options.failFast || event.ending.exitCode === EXIT.success) return;
    const message = `${typedName(event.job)} did not succeed, and --fail-fast is set`;
    this.#stopWaiting.abort(new WaitStopped({ reason: 'FailFast', message, exitCode: EXIT.interrupted }));
  }

  close(): void {
    this.#cancelTimeout();
    this.#lifetime.close();
  }
}
