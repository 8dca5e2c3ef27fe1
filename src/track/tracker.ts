import { resourceRefOf, type Cluster } from '../cluster/cluster.ts';
import { WatchFeed, type JobScope } from './watch-feed.ts';
import { listWorkloads } from '../cluster/kueue.ts';
import { ObjectCache } from './object-cache.ts';
import type { Presence } from '../objects/availability.ts';
import { podSelectorOf, verdictOf } from '../objects/job.ts';
import { uidOf, type Job, type Pod } from '../objects/kubernetes.ts';
import { isEnd } from '../state/report.ts';
import { Semaphore } from '../support/semaphore.ts';
import { AbortScope } from '../support/abort.ts';
import type { EventSink, JobEvent, OptionalSource } from '../events/events.ts';
import { QueueLookups } from './queue-lookups.ts';
import { TrackedJob } from './tracked-job.ts';

/** How long a watch gets to tell the last state of something that a direct read shows to be gone. */
const WATCH_LAG_MS = 2500;
const MOST_UNCLAIMED_DELETIONS = 1000;

/** Turns the mirrored objects into a report for each tracked Job, whenever any of them changes. */
export class Tracker {
  readonly cluster: Cluster;
  readonly world = new ObjectCache();
  readonly trackers = new Map<string, TrackedJob>();
  readonly feed: WatchFeed;
  readonly #sink: EventSink;
  readonly #scope: AbortScope;
  readonly #lookups: QueueLookups;
  /** A time limit can pass for thousands of Jobs at once. */
  readonly #directReads = new Semaphore(16);
  readonly #dirty = new Set<TrackedJob>();
  readonly #rechecks = new Map<TrackedJob, () => void>();
  readonly #readable = new Map<OptionalSource, boolean>();
  /** A watch can tell of a Job's end before the reply to its create arrives. */
  readonly #unclaimed = new Map<string, { job: Job; presence: Presence }>();
  #flush: (() => void) | undefined;
  #restUntil = 0;
  /** Called for each Job that comes into the scope and is not tracked. */
  onNewJob: (job: Job) => void = () => {};

  constructor(cluster: Cluster, scope: JobScope, sink: EventSink, signal: AbortSignal) {
    this.cluster = cluster;
    this.#sink = sink;
    this.#scope = new AbortScope(signal);
    this.feed = new WatchFeed(cluster, this.world, scope, this.signal);
    this.#lookups = new QueueLookups(this);
    this.feed.onAccess = (kind) => {
      if (this.world.access[kind] !== 'absent') this.noteAccess(kind, this.world.access[kind] === 'readable');
      for (const tracker of this.trackers.values()) this.#touch(tracker);
    };
    this.world.listener = {
      job: (job, presence) => this.#noteJob(job, presence),
      pod: (jobUid, pod, presence) => {
        this.trackers.get(jobUid)?.notePod(pod, presence);
        this.touch(jobUid);
      },
      other: (jobUid) => this.touch(jobUid),
    };
  }

  /** Aborts when the engine stops; with a `ContactLost` where it can follow the Jobs no further. */
  get signal(): AbortSignal {
    return this.#scope.signal;
  }

  start(): Promise<void> {
    return this.feed.start((error) => this.#scope.abort(error));
  }

  stop(): void {
    this.#scope.close();
    for (const timer of [this.#flush, ...this.#rechecks.values()]) timer?.();
  }

  /** Resolves once the Job's first report is out. */
  async track(job: Job, options: { pastEvents?: boolean } = {}): Promise<TrackedJob> {
    const tracker =
      this.trackers.get(uidOf(job)) ??
      new TrackedJob(this.world, this.world.jobs.get(uidOf(job)) ?? job, this.cluster.clock);
    this.trackers.set(tracker.uid, tracker);
    const gone = this.#unclaimed.get(tracker.uid);
    if (gone) Object.assign(tracker, gone);
    else this.feed.expect(job);
    await this.feed.cover(tracker.job, options);
    this.#assess(tracker);
    return tracker;
  }

  forget(tracker: TrackedJob): void {
    this.trackers.delete(tracker.uid);
    this.#dirty.delete(tracker);
    this.#rechecks.get(tracker)?.();
    this.#rechecks.delete(tracker);
  }

  /** Reads the Job and its pods directly, since watches are not ordered against each other and may lag. */
  async refresh(tracker: TrackedJob, signal: AbortSignal): Promise<void> {
    if (tracker.presence !== 'deleted' && !verdictOf(tracker.job)) {
      const job = await this.#directReads.run(() => this.cluster.read(resourceRefOf('jobs', tracker.job), signal));
      if (job && uidOf(job) === tracker.uid) this.world.put('jobs', job);
      else if (await this.#stays(() => tracker.presence === 'present', tracker, signal))
        this.world.put('jobs', tracker.job, 'vanished');
    }
    if (tracker.job.spec?.suspend && this.world.access.workloads === 'readable')
      await this.#refreshWorkloads(tracker, signal);
    if (this.world.access.pods !== 'forbidden') await this.#refreshPods(tracker, signal);
    this.#assess(tracker);
  }

  /** Has the Job assessed again soon; with no uid, every Job that has not ended. */
  touch(jobUid?: string): void {
    const one = jobUid === undefined ? undefined : this.trackers.get(jobUid);
    if (one) this.#touch(one);
    if (jobUid !== undefined) return;
    for (const tracker of this.trackers.values())
      if (tracker.isAssessed && !isEnd(tracker.report.state)) this.#touch(tracker);
  }

  noteAccess(source: OptionalSource, readable: boolean): void {
    if ((this.#readable.get(source) ?? true) !== readable) this.emit({ type: 'access', source, readable });
    this.#readable.set(source, readable);
  }

  emit(event: JobEvent): void {
    void this.#sink(event);
  }

  async #refreshWorkloads({ job }: TrackedJob, signal: AbortSignal): Promise<void> {
    const workloads = await this.#directReads
      .run(() => listWorkloads(this.cluster, job, signal))
      .catch(() => undefined);
    for (const workload of workloads ?? []) this.world.put('workloads', workload);
    // Then the lack of a Workload proves nothing.
    if (!workloads) this.world.access.workloads = 'unknown';
  }

  async #refreshPods(tracker: TrackedJob, signal: AbortSignal): Promise<void> {
    const place = {
      resource: 'pods',
      namespace: tracker.ref.namespace,
      labelSelector: podSelectorOf(tracker.job),
    } as const;
    const before = this.world.podsOf(tracker.uid);
    const listing = await this.#directReads.run(() => this.cluster.list(place, signal)).catch(() => undefined);
    signal.throwIfAborted();
    if (!listing) return;
    for (const pod of listing.items) this.world.put('pods', pod);
    const listed = new Set(listing.items.map(uidOf));
    const missing = new Set(before.map(uidOf).filter((uid) => !listed.has(uid)));
    const lingering = (): Pod[] => this.world.podsOf(tracker.uid).filter((pod) => missing.has(uidOf(pod)));
    await this.#stays(() => lingering().length > 0, tracker, signal);
    for (const pod of lingering()) this.world.put('pods', pod, 'vanished');
  }

  async #stays(holds: () => boolean, tracker: TrackedJob, signal: AbortSignal): Promise<boolean> {
    for (const until = this.cluster.clock.now() + WATCH_LAG_MS; holds() && this.cluster.clock.now() < until;) {
      await tracker.changed.wait(signal, until - this.cluster.clock.now());
    }
    return holds();
  }

  #noteJob(job: Job, presence: Presence): void {
    const tracker = this.trackers.get(uidOf(job));
    if (tracker) {
      Object.assign(tracker, { job: presence === 'vanished' ? tracker.job : job, presence });
      if (tracker.isAssessed) void this.feed.cover(job);
      this.#touch(tracker);
    } else if (presence === 'present') {
      this.onNewJob(job);
    } else if (this.#unclaimed.set(uidOf(job), { job, presence }).size > MOST_UNCLAIMED_DELETIONS) {
      this.#unclaimed.delete(this.#unclaimed.keys().next().value ?? '');
    }
  }

  #touch(tracker: TrackedJob): void {
    if (!tracker.isAssessed || this.signal.aborted) return;
    this.#dirty.add(tracker);
    this.#flush ??= this.cluster.clock.setTimer(Math.max(0, this.#restUntil - performance.now()), () =>
      this.#assessDirty(),
    );
  }

  /** Rests for longer than it worked, so that a Job of many pods is assessed once for many changes. */
  #assessDirty(): void {
    const startedAt = performance.now();
    this.#flush = undefined;
    for (const tracker of this.#dirty) this.#assess(tracker);
    this.#restUntil = performance.now() + Math.min(500, (performance.now() - startedAt) * 4);
  }

  #assess(tracker: TrackedJob): void {
    this.#dirty.delete(tracker);
    const now = this.cluster.now();
    const { report, recheckAt } = tracker.assess(now);
    this.#rechecks.get(tracker)?.();
    if (recheckAt !== undefined)
      this.#rechecks.set(
        tracker,
        this.cluster.clock.setTimer(recheckAt - now + 10, () => this.#touch(tracker)),
      );
    this.#lookups.consider(tracker);
    this.emit({ type: 'report', job: tracker.ref, report });
    if (tracker.presence !== 'present') this.emit({ type: 'removed', job: tracker.ref });
    tracker.changed.notify();
  }
}
