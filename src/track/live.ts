import type { Cluster } from '../cluster/cluster.ts';
import type { JobScope } from './watch-feed.ts';
import type { Job } from '../objects/kubernetes.ts';
import { isEnd, type JobReport } from '../state/report.ts';
import { onAbort } from '../support/abort.ts';
import { Tracker } from './tracker.ts';
import type { EventSink, JobEvent, OptionalSource } from '../events/events.ts';
import { type JobRef, refOf } from '../events/job-ref.ts';
import { LogEvents } from '../logs/log-events.ts';
import type { TrackedJob } from './tracked-job.ts';

/** Follows every Job of a scope for as long as someone looks, with no end and no limits. */
export class LiveJobs {
  readonly #engine: Tracker;
  readonly #sinks = new Set<EventSink>();
  /** The latest word on access and contact, for those who subscribe later. */
  readonly #standing = new Map<OptionalSource | 'contact', JobEvent>();
  readonly #shows: (job: Job) => boolean;

  constructor(cluster: Cluster, scope: JobScope, signal: AbortSignal, shows: (job: Job) => boolean = () => true) {
    this.#engine = new Tracker(cluster, { ...scope, open: true }, (event) => this.emit(event), signal);
    this.#shows = shows;
  }

  /** Aborts when the Jobs can be followed no further. */
  get signal(): AbortSignal {
    return this.#engine.signal;
  }

  /** Resolves once each Job that exists has a report. */
  async start({ withQueues }: { withQueues: boolean }): Promise<void> {
    const engine = this.#engine;
    await engine.start();
    const track = async (job: Job): Promise<void> => void (this.#shows(job) && (await engine.track(job)));
    engine.onNewJob = (job) => void track(job);
    await Promise.all([...engine.world.jobs.values()].map(track));
    if (withQueues) engine.feed.coverLocalQueues();
  }

  stop(): void {
    this.#engine.stop();
  }

  /** Also tracks a Job that `shows` would leave out. The tracker keeps its last report after the Job is deleted. */
  track(job: Job): Promise<TrackedJob> {
    return this.#engine.track(job);
  }

  reports(): JobReport[] {
    return [...this.#engine.trackers.values()].filter(({ isAssessed }) => isAssessed).map(({ report }) => report);
  }

  jobOf({ uid }: JobRef): Job | undefined {
    return this.#engine.trackers.get(uid ?? '')?.job;
  }

  subscribe(sink: EventSink): () => void {
    for (const event of this.#standing.values()) void sink(event);
    for (const report of this.reports()) void sink({ type: 'report', job: refOf(report), report });
    this.#sinks.add(sink);
    return () => this.#sinks.delete(sink);
  }

  readLogs({ uid }: JobRef, sink: EventSink, signal: AbortSignal): void {
    const engine = this.#engine;
    const tracker = engine.trackers.get(uid ?? '');
    if (!tracker) return;
    if (isEnd(tracker.report.state)) void engine.feed.cover(tracker.job, { pastEvents: true });
    const around = { cluster: engine.cluster, sink, noteAccess: engine.noteAccess.bind(engine) };
    const logs = new LogEvents(around, tracker, { follow: true }, signal);
    onAbort(signal, () => void logs.stop());
  }

  emit(event: JobEvent): void {
    if (event.type === 'access' || event.type === 'contact')
      this.#standing.set(event.type === 'access' ? event.source : event.type, event);
    for (const sink of this.#sinks) void sink(event);
    const tracker = event.type === 'removed' ? this.#engine.trackers.get(event.job.uid ?? '') : undefined;
    if (tracker) this.#engine.forget(tracker);
  }
}
