import type { Cluster } from '../cluster/cluster.ts';
import type { EventSink, OptionalSource } from '../events/events.ts';
import type { ParentKind } from '../kinds/parent-kind.ts';
import type { Access, Presence } from '../objects/availability.ts';
import { uidOf, type Job } from '../objects/kubernetes.ts';
import { isEnd } from '../state/report.ts';
import { AbortScope, onAbort } from '../support/abort.ts';
import { Semaphore } from '../support/semaphore.ts';
import { UsageSampler } from '../usage/sampler.ts';
import { AssessScheduler } from './assess-scheduler.ts';
import { Relatives } from './relatives.ts';
import type { Feed, FeedClass } from './feed.ts';
import { Needs, type NeedOptions } from './needs.ts';
import { ObjectCache } from './object-cache.ts';
import type { JobScope } from './scope.ts';
import { TrackedJob } from './tracked-job.ts';

const MAX_EARLY_DELETIONS = 1000;
/** Timers can fire a moment early. */
const RECHECK_MARGIN_MS = 10;

export type TrackerOptions = {
  cluster: Cluster;
  scope: JobScope;
  feed: FeedClass;
  signal: AbortSignal;
  sink?: EventSink;
  withQueueCounts?: boolean;
  /** Called for each Job that appears in the scope and is not tracked. */
  onUntrackedJob?: (job: Job) => void;
};

export type TrackOptions = Partial<Pick<NeedOptions, 'withPastEvents'>>;

type Tracking = { tracked: TrackedJob; users: number; withPastEvents: boolean; isPublished: boolean };

/** Turns the cluster's objects into a report for each Job. Every command uses it, fed by watches or by a single read. */
export class Tracker {
  readonly cluster: Cluster;
  readonly cache: ObjectCache;
  readonly usage: UsageSampler;
  /** Limits the reads that confirm a watch, since a time limit can expire for thousands of Jobs at once. */
  readonly directReads = new Semaphore(16);
  readonly #options: TrackerOptions;
  readonly #lifetime: AbortScope;
  readonly #feed: Feed;
  readonly #needs: Needs;
  readonly #scheduler: AssessScheduler<Tracking>;
  readonly #trackings = new Map<string, Tracking>();
  readonly #relatives: Relatives;
  readonly #unreadable = new Set<OptionalSource>();
  /** A watch can report a Job's deletion before the reply to its create arrives. */
  readonly #earlyDeletions = new Map<string, { job: Job; presence: Presence }>();
  #started: Promise<void> | undefined;

  constructor(options: TrackerOptions) {
    const { cluster, scope } = options;
    this.cluster = cluster;
    this.#options = options;
    this.#lifetime = new AbortScope(options.signal);
    this.usage = new UsageSampler(cluster, this.signal);
    this.#scheduler = new AssessScheduler(cluster.clock, (tracking) => this.#publish(tracking));
    this.cache = new ObjectCache({
      onJob: (job, presence) => this.#onJob(job, presence),
      onChild: (key, job, presence) => this.#relatives.onChild(key, job, presence),
      onPod: (jobUid, pod, presence) => {
        this.#trackings.get(jobUid)?.tracked.updatePod(pod, presence);
        this.#onChange(jobUid);
        this.#relatives.onPod(jobUid, pod, presence);
      },
      onChange: (jobUid) => {
        this.#onChange(jobUid);
        if (jobUid !== undefined) this.#relatives.onChange(jobUid);
      },
      onAccess: (source, access) => this.#onAccess(source, access),
    });
    this.#relatives = new Relatives(cluster, this.cache, this.signal, (uid) => this.#onChange(uid));
    const onFailure = (error: unknown): void => this.#lifetime.abort(error);
    this.#feed = new options.feed({ cluster, cache: this.cache, scope, signal: this.signal, onFailure });
    this.#needs = new Needs(scope, this.#feed.isWatching);
    onAbort(this.signal, () => this.#scheduler.stop());
  }

  /** Aborts when the tracker stops; with a `ContactLost` where it can follow the Jobs no further. */
  get signal(): AbortSignal {
    return this.#lifetime.signal;
  }

  get namespace(): string | undefined {
    return this.#options.scope.namespace;
  }

  get size(): number {
    return this.#trackings.size;
  }

  /** The sources that this user was found not to be allowed to read. */
  get unreadable(): OptionalSource[] {
    return [...this.#unreadable];
  }

  start(): Promise<void> {
    return (this.#started ??= this.#feed.start(this.#needs.beforeCreating()));
  }

  /** Adds to the scope's `kinds`. Resolves once their parents are listed. */
  addKinds(kinds: readonly ParentKind[]): Promise<void> {
    return this.#feed.addKinds(kinds);
  }

  stop(): void {
    this.#lifetime.close();
  }

  /** Sends a `report` event now and at each change, until `release`. Resolves after the first. */
  async track(job: Job, options?: TrackOptions): Promise<TrackedJob> {
    const tracking = await this.#load(job, options);
    this.#publish(tracking);
    return tracking.tracked;
  }

  /** Assesses the Job once, with all that its report needs, and sends no `report` event. */
  async read(job: Job, options?: TrackOptions): Promise<TrackedJob> {
    const tracking = await this.#load(job, options);
    const { tracked } = tracking;
    tracked.assess();
    const needs = this.#needs.ofReport(tracked, this.#options.withQueueCounts ?? false);
    if (needs.length === 0) return tracked;
    await this.#feed.load(tracked.uid, needs);
    tracked.assessFromScratch();
    return tracked;
  }

  /** Undoes one `track`. The TrackedJob keeps its last report. */
  release({ uid }: TrackedJob): void {
    const tracking = this.#trackings.get(uid);
    if (!tracking || --tracking.users > 0) return;
    this.#trackings.delete(uid);
    this.#scheduler.cancel(tracking);
    this.#relatives.remove(tracking.tracked);
    this.#feed.removeJob(tracking.tracked.job);
  }

  /** Publishes the Job's report now, without waiting for the next batch. */
  reassess({ uid }: TrackedJob): void {
    const tracking = this.#trackings.get(uid);
    if (tracking) this.#publish(tracking);
  }

  /** Sends an `access` event where this is a change. */
  setReadable(source: OptionalSource, readable: boolean): void {
    if (readable !== this.#unreadable.has(source)) return;
    if (readable) this.#unreadable.delete(source);
    else this.#unreadable.add(source);
    void this.#options.sink?.({ type: 'access', source, readable });
  }

  async #load(job: Job, { withPastEvents = false }: TrackOptions = {}): Promise<Tracking> {
    const tracking = this.#trackings.get(uidOf(job)) ?? this.#add(job);
    tracking.users++;
    tracking.withPastEvents ||= withPastEvents;
    await this.#loadNeeds(tracking);
    if (this.#relatives.lacksWorkload(tracking.tracked, this.size === 1))
      await this.#relatives.lookUpAncestors(tracking.tracked);
    // Events are selected by the uids of the pods and Workloads, which are known only now.
    await this.#loadNeeds(tracking);
    return tracking;
  }

  #add(job: Job): Tracking {
    const uid = uidOf(job);
    const tracked = new TrackedJob(this.cluster, this.cache, this.cache.jobs.get(uid) ?? job);
    const tracking = { tracked, users: 0, withPastEvents: false, isPublished: false };
    this.#trackings.set(uid, tracking);
    this.#relatives.add(tracked);
    const deletion = this.#earlyDeletions.get(uid);
    if (deletion) tracked.updateJob(deletion.job, deletion.presence);
    else this.#feed.addJob(job);
    return tracking;
  }

  #loadNeeds({ tracked, isPublished, withPastEvents }: Tracking): Promise<unknown> {
    return this.#feed.load(tracked.uid, [
      ...this.#needs.ofJob(tracked, { withPastEvents, isFirstLoad: !isPublished }),
      ...(isPublished ? this.#needs.ofReport(tracked, this.#options.withQueueCounts ?? false) : []),
    ]);
  }

  #publish(tracking: Tracking): void {
    const { tracked } = tracking;
    const { report, recheckAt } = tracked.assess();
    tracking.isPublished = true;
    void this.#loadNeeds(tracking);
    if (this.#relatives.lacksWorkload(tracked, false)) void this.#relatives.lookUpAncestors(tracked);
    this.#scheduler.cancel(tracking);
    if (recheckAt !== undefined) this.#scheduler.after(tracking, recheckAt - this.cluster.now() + RECHECK_MARGIN_MS);
    void this.#options.sink?.({ type: 'report', job: tracked.ref, report });
    if (tracked.presence !== 'present') void this.#options.sink?.({ type: 'removed', job: tracked.ref });
    tracked.changed.notify();
  }

  #onJob(job: Job, presence: Presence): void {
    const uid = uidOf(job);
    const tracking = this.#trackings.get(uid);
    if (tracking) {
      tracking.tracked.updateJob(job, presence);
      this.#relatives.add(tracking.tracked);
      this.#onChange(uid);
    } else if (presence === 'present') {
      this.#options.onUntrackedJob?.(job);
    } else if (this.#earlyDeletions.set(uid, { job, presence }).size > MAX_EARLY_DELETIONS) {
      this.#earlyDeletions.delete(this.#earlyDeletions.keys().next().value ?? '');
    }
  }

  /** With no uid, for every Job that has not ended. */
  #onChange(jobUid: string | undefined): void {
    for (const tracking of jobUid === undefined ? this.#trackings.values() : [this.#trackings.get(jobUid)]) {
      if (!tracking?.isPublished) continue;
      if (jobUid !== undefined || !isEnd(tracking.tracked.report.state)) this.#scheduler.soon(tracking);
    }
  }

  #onAccess(source: OptionalSource, access: Access): void {
    if (access === 'readable' || access === 'forbidden') this.setReadable(source, access === 'readable');
    for (const uid of this.#trackings.keys()) this.#onChange(uid);
  }
}
