import { refOf, type JobRef } from '../events/job-ref.ts';
import { parentKindOf } from '../kinds/parent-kinds.ts';
import type { Presence } from '../objects/availability.ts';
import { byLastSeen } from '../objects/event.ts';
import { byCreation, owningJobUid, uidOf, type Job, type Pod } from '../objects/kubernetes.ts';
import { currentWorkload, queueNameOf, type Workload } from '../objects/kueue.ts';
import { queuedOwnerOf } from '../objects/parent.ts';
import { assess, type Assessment } from '../state/assess.ts';
import { withChildCounts } from '../state/children.ts';
import { typedName } from '../state/names.ts';
import { updatePodHistory, type PodHistory } from '../state/pod-history.ts';
import type { JobReport } from '../state/report.ts';
import type { Child, Snapshot } from '../state/snapshot.ts';
import type { Cluster } from '../cluster/cluster.ts';
import { Notifier } from '../support/notifier.ts';
import { Children } from './children.ts';
import { ObjectCache } from './object-cache.ts';

const MAX_DELETED_PODS = 2000;

/**
 * One Job: its latest objects, the last state of its deleted pods, and the report that they amount to. The pods of a
 * parent are those of all its Jobs, of every attempt.
 */
export class TrackedJob {
  readonly ref: JobRef;
  readonly uid: string;
  /** Notified after each report. */
  readonly changed: Notifier;
  readonly #cluster: Cluster;
  readonly #cache: ObjectCache;
  readonly #pods = new Map<string, PodHistory>();
  readonly #deletedPodUids: string[] = [];
  readonly #children: Children | undefined;
  #job: Job;
  #presence: Presence = 'present';
  #assessment: Assessment | undefined;

  constructor(cluster: Cluster, cache: ObjectCache, job: Job) {
    this.#cluster = cluster;
    this.#cache = cache;
    this.#job = job;
    this.ref = refOf(job);
    this.uid = uidOf(job);
    this.changed = new Notifier(cluster.clock);
    const kind = parentKindOf(job);
    this.#children = kind && new Children(kind, job, cache, (pod) => this.updatePod(pod, 'present'));
    for (const pod of cache.podsOf(this.uid)) this.updatePod(pod, 'present');
  }

  get job(): Job {
    return this.#job;
  }

  get presence(): Presence {
    return this.#presence;
  }

  get assessment(): Assessment {
    return this.#assessment ?? this.assess();
  }

  get report(): JobReport {
    return this.assessment.report;
  }

  get podAccess(): Snapshot['access']['pods'] {
    const { jobs, pods } = this.#cache.access;
    // A parent's pods are known by their Jobs.
    return this.#children && jobs === 'forbidden' ? jobs : pods;
  }

  /** Oldest first. */
  get pods(): PodHistory[] {
    return [...this.#pods.values()].sort((a, b) => byCreation(a.pod, b.pod));
  }

  /** Oldest first. */
  get workloads(): Workload[] {
    return this.#cache.workloadsOf(this.workloadOwnerUid).sort(byCreation);
  }

  get workloadOwnerUid(): string {
    return this.#cache.queuedAncestorOf(this.#job)?.uid ?? this.uid;
  }

  /** The uids of the owners that may have its Workload. None before they have been looked up. */
  get ancestorUids(): string[] {
    return this.#cache.ancestorsOf(this.#job)?.flatMap(({ uid }) => uid ?? []) ?? [];
  }

  /** A parent's Jobs, oldest first. */
  get children(): Child[] {
    return this.#children?.all ?? [];
  }

  /** The keys under which the cache reports a parent's Jobs and pods. */
  get childKeys(): string[] {
    return this.#children?.keys ?? [];
  }

  /** The Job whose template the pod was made from. */
  jobOf(pod: Pod): Job {
    return this.#children?.get(owningJobUid(pod) ?? '')?.job ?? this.#job;
  }

  /** The uids of Jobs that preempted this one, and whose names are not known. */
  get unnamedPreemptors(): string[] {
    const uids = this.assessment.history.transitions.flatMap(({ preemptorUid }) => preemptorUid ?? []);
    return uids.filter((uid) => this.#cache.jobName(uid) === undefined);
  }

  /** A vanished object is only the last version that its reporter saw, which may be older than ours. */
  updateJob(job: Job, presence: Presence): void {
    if (presence !== 'vanished') this.#job = job;
    this.#presence = presence;
    this.#children?.updateParent(this.#job);
  }

  /** Returns whether the Job is one of this parent's. */
  updateChild(job: Job, presence: Presence): boolean {
    return this.#children?.update(job, presence) ?? false;
  }

  updatePod(pod: Pod, presence: Presence): void {
    const uid = uidOf(pod);
    const before = this.#pods.get(uid);
    const latest = presence === 'vanished' ? (before?.pod ?? pod) : pod;
    this.#pods.set(uid, updatePodHistory(before, latest, presence !== 'present'));
    if (presence === 'present' || before?.gone) return;
    if (this.#deletedPodUids.push(uid) > MAX_DELETED_PODS) this.#pods.delete(this.#deletedPodUids.shift() ?? '');
  }

  assess(): Assessment {
    this.#assessment = assess(this.snapshot(), this.#assessment, this.#cluster.now());
    return this.#assessment;
  }

  /** Drops an assessment that lacked some objects, which would otherwise enter the timeline as a real state. */
  assessFromScratch(): void {
    this.#assessment = undefined;
    this.assess();
  }

  snapshot(): Snapshot {
    const [cache, job] = [this.#cache, this.#job];
    const { workloads } = this;
    const workload = currentWorkload(workloads);
    const children = this.#children?.all;
    const uids = [this.uid, ...this.#pods.keys(), ...workloads.map(uidOf)];
    for (const child of children ?? []) uids.push(uidOf(child.job));
    const owner = queuedOwnerOf(job);
    const topmost = owner && [owner, ...(cache.ancestorsOf(job) ?? [])].findLast(parentKindOf);
    return {
      job: children ? withChildCounts(job, children) : job,
      children,
      parentArgument: topmost && typedName(topmost),
      presence: this.#presence,
      pods: this.pods,
      workload,
      events: uids.flatMap(cache.eventsOf).sort(byLastSeen),
      claimEvents: cache.claimEventsIn(this.ref.namespace).sort(byLastSeen),
      localQueue: cache.localQueue(this.ref.namespace, queueNameOf(job) ?? workload?.spec?.queueName ?? ''),
      position: cache.positionOf(this.uid),
      lastWorkloadAt: cache.lastWorkloadAt(this.ref.namespace),
      access: children ? { ...cache.access, pods: this.podAccess } : cache.access,
      jobName: cache.jobName,
    };
  }
}

/** What can be said from the Job object alone, with no request. */
export const reportFromJobAlone = (cluster: Cluster, job: Job): JobReport =>
  new TrackedJob(cluster, new ObjectCache(), job).report;
