import type { Cluster } from '../cluster/cluster.ts';
import type { EventSink, JobEvent, OptionalSource } from '../events/events.ts';
import type { JobRef } from '../events/job-ref.ts';
import { uidOf, type Job } from '../objects/kubernetes.ts';
import { memoize } from '../support/memoize.ts';
import type { JobScope } from './scope.ts';
import type { TrackedJob } from './tracked-job.ts';
import { Tracker } from './tracker.ts';
import { WatchFeed } from './watch-feed.ts';

export type LiveJobsOptions = {
  scope: JobScope;
  withQueueCounts: boolean;
  /** Which of the scope's Jobs to track. */
  filter?: (job: Job) => boolean;
  /** Called for each Job that appears, even before `start`. */
  onUntrackedJob?: (job: Job) => void;
};

/** Tracks every Job of a scope, with no end and no time limits, for any number of subscribers. */
export class LiveJobs {
  readonly tracker: Tracker;
  readonly #filter: (job: Job) => boolean;
  readonly #sinks = new Set<EventSink>();
  readonly #firstReports = new Map<string, Promise<TrackedJob>>();
  readonly #trackedJobs = new Map<string, TrackedJob>();
  /** The latest `access` and `contact` events, for those who subscribe later. */
  readonly #latestEvents = new Map<OptionalSource | 'contact', JobEvent>();
  #isStarted = false;

  constructor(
    cluster: Cluster,
    { scope, withQueueCounts, filter = () => true, onUntrackedJob }: LiveJobsOptions,
    signal: AbortSignal,
  ) {
    this.#filter = filter;
    this.tracker = new Tracker({
      cluster,
      scope: { ...scope, includesUnnamed: true },
      feed: WatchFeed,
      signal,
      withQueueCounts,
      sink: (event) => this.emit(event),
      onUntrackedJob: (job) => {
        onUntrackedJob?.(job);
        if (this.#isStarted && filter(job)) void this.track(job);
      },
    });
  }

  get trackedJobs(): TrackedJob[] {
    return [...this.#trackedJobs.values()];
  }

  /** Resolves once each Job that exists has a report. */
  async start(): Promise<void> {
    await this.tracker.start();
    this.#isStarted = true;
    await Promise.all([...this.tracker.cache.jobs.values()].filter(this.#filter).map((job) => this.track(job)));
  }

  /** Tracks the Job until it is deleted, even if the filter leaves it out. */
  track(job: Job): Promise<TrackedJob> {
    return memoize(this.#firstReports, uidOf(job), async () => {
      const tracked = await this.tracker.track(job);
      this.#trackedJobs.set(tracked.uid, tracked);
      if (tracked.presence !== 'present') this.#release(tracked);
      return tracked;
    });
  }

  find({ uid }: JobRef): TrackedJob | undefined {
    return this.#trackedJobs.get(uid ?? '');
  }

  /** Sends what is known so far, then all that follows. Returns a function that unsubscribes. */
  subscribe(sink: EventSink): () => void {
    for (const event of this.#latestEvents.values()) void sink(event);
    for (const { ref, report } of this.#trackedJobs.values()) void sink({ type: 'report', job: ref, report });
    this.#sinks.add(sink);
    return () => this.#sinks.delete(sink);
  }

  emit(event: JobEvent): void {
    if (event.type === 'access') this.#latestEvents.set(event.source, event);
    if (event.type === 'contact') this.#latestEvents.set(event.type, event);
    for (const sink of this.#sinks) void sink(event);
    const removed = event.type === 'removed' && this.find(event.job);
    if (removed) this.#release(removed);
  }

  #release(tracked: TrackedJob): void {
    this.#trackedJobs.delete(tracked.uid);
    this.#firstReports.delete(tracked.uid);
    this.tracker.release(tracked);
  }
}
