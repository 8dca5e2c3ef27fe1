import type { ObjectCache } from './object-cache.ts';
import type { Presence } from '../objects/availability.ts';
import { byLastSeen } from '../objects/event.ts';
import { byCreation, uidOf, type Job, type Pod } from '../objects/kubernetes.ts';
import { currentWorkload, queueNameOf } from '../objects/kueue.ts';
import { assess, type Assessment } from '../state/assess.ts';
import { updatePodHistory, type PodHistory } from '../state/pod-history.ts';
import type { JobReport } from '../state/report.ts';
import type { Snapshot } from '../state/snapshot.ts';
import { Clock } from '../support/clock.ts';
import { Notifier } from '../support/notifier.ts';
import { refOf, type JobRef } from '../events/job-ref.ts';

const MOST_DEPARTED_PODS = 2000;

/** One Job: its latest objects, what its deleted pods took with them, and what that all amounts to. */
export class TrackedJob {
  readonly ref: JobRef;
  readonly uid: string;
  /** Rings after each assessment. */
  readonly changed: Notifier;
  job: Job;
  presence: Presence = 'present';
  readonly #world: ObjectCache;
  readonly #pods = new Map<string, PodHistory>();
  readonly #departed: string[] = [];
  #assessment: Assessment | undefined;

  constructor(world: ObjectCache, job: Job, clock = new Clock()) {
    this.changed = new Notifier(clock);
    this.#world = world;
    this.job = job;
    this.ref = refOf(job);
    this.uid = uidOf(job);
    for (const pod of world.podsOf(this.uid)) this.notePod(pod, 'present');
  }

  get isAssessed(): boolean {
    return this.#assessment !== undefined;
  }

  get assessment(): Assessment {
    return this.#assessment ?? this.assess(Date.now());
  }

  get report(): JobReport {
    return this.assessment.report;
  }

  get podsAreReadable(): boolean {
    return this.#world.access.pods === 'readable';
  }

  /** Oldest first. */
  get pods(): PodHistory[] {
    return [...this.#pods.values()].sort((a, b) => byCreation(a.pod, b.pod));
  }

  notePod(pod: Pod, presence: Presence): void {
    const uid = uidOf(pod);
    const before = this.#pods.get(uid);
    // A mirror that missed the deletion knows no more than a direct read did.
    const latest = presence === 'vanished' ? (before?.pod ?? pod) : pod;
    this.#pods.set(uid, updatePodHistory(before, latest, presence !== 'present'));
    if (presence === 'present' || before?.gone) return;
    if (this.#departed.push(uid) > MOST_DEPARTED_PODS) this.#pods.delete(this.#departed.shift() ?? '');
  }

  assess(now: number): Assessment {
    this.#assessment = assess(this.#snapshot(), this.#assessment, now);
    return this.#assessment;
  }

  /** Assesses as if for the first time, where the assessment before lacked some of the objects. */
  startOver(now: number): void {
    this.#assessment = undefined;
    this.assess(now);
  }

  #snapshot(): Snapshot {
    const world = this.#world;
    const workloads = world.workloadsOf(this.uid).sort(byCreation);
    const workload = currentWorkload(workloads);
    const uids = [this.uid, ...this.#pods.keys(), ...workloads.map(uidOf)];
    return {
      job: this.job,
      presence: this.presence,
      pods: this.pods,
      workload,
      events: uids.flatMap(world.eventsOf).sort(byLastSeen),
      localQueue: world.localQueue(this.ref.namespace, queueNameOf(this.job) ?? workload?.spec?.queueName ?? ''),
      position: world.positions.get(this.uid),
      access: world.access,
      jobName: (uid) => world.jobs.get(uid)?.metadata?.name ?? world.otherJobNames.get(uid),
    };
  }
}
