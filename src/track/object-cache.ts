import { PARENT_KINDS, parentKindOf } from '../kinds/parent-kinds.ts';
import type { Access, Presence } from '../objects/availability.ts';
import {
  nameOf,
  namespaceOf,
  owningJobUid,
  timeOf,
  uidOf,
  type Job,
  type KubeEvent,
  type KubeObject,
  type Pod,
} from '../objects/kubernetes.ts';
import type { LocalQueue, Workload } from '../objects/kueue.ts';
import { KUEUE_LABEL } from '../objects/marks.ts';
import { ownerKey, ownerOf, queuedOwnerOf, type Owner } from '../objects/parent.ts';
import type { Resources } from '../objects/trim.ts';
import { isNewer, ObjectIndex } from './object-index.ts';

/** Enough to outlast any list that was in flight when its object was deleted. */
const MAX_REMEMBERED_DELETIONS = 10_000;

const POD_OWNER_KINDS = PARENT_KINDS.flatMap(({ podOwnerKind }) => podOwnerKind ?? []);

/** What the cache holds besides the scope's Jobs. kjob works on without any of these. `jobs` are a parent's. */
export type CachedSource = keyof Resources | 'positions';

export type CacheListener = {
  onJob(job: Job, presence: Presence): void;
  onChild(ownerKey: string, job: Job, presence: Presence): void;
  /** A parent's pod that has no Job comes with its `ownerKey`. */
  onPod(jobUid: string, pod: Pod, presence: Presence): void;
  /** Something else about this Job changed; with no uid, about any Job. */
  onChange(jobUid?: string): void;
  onAccess(source: CachedSource, access: Access): void;
};

const NO_LISTENER: CacheListener = { onJob() {}, onChild() {}, onPod() {}, onChange() {}, onAccess() {} };

/** The latest known objects, indexed by the uid of their Job, since a name can be reused. */
export class ObjectCache {
  readonly #listener: CacheListener;
  readonly #jobs = new Map<string, Job>();
  /** By `ownerKey`. */
  readonly #children = new ObjectIndex<Job>();
  /** By the uid of the first. */
  readonly #ancestors = new Map<string, readonly Owner[]>();
  readonly #pods = new ObjectIndex<Pod>();
  readonly #workloads = new ObjectIndex<Workload>();
  readonly #events = new ObjectIndex<KubeEvent>();
  /** By namespace, since a pod knows its claims by name only. */
  readonly #claimEvents = new ObjectIndex<KubeEvent>();
  readonly #localQueues = new Map<string, LocalQueue>();
  readonly #positions = new Map<string, number>();
  readonly #lastWorkloadTimes = new Map<string, number>();
  readonly #otherJobNames = new Map<string, string>();
  /** The Job's uid for each pod and Workload. */
  readonly #owners = new Map<string, string>();
  readonly #deleted = new Set<string>();
  readonly #access: Record<CachedSource, Access> = {
    jobs: 'unknown',
    pods: 'unknown',
    events: 'unknown',
    workloads: 'unknown',
    localqueues: 'unknown',
    positions: 'unknown',
  };
  readonly #putters: { [Name in keyof Resources]: (object: Resources[Name], presence: Presence) => void } = {
    jobs: (job, presence) => this.#putJob(job, presence),
    pods: (pod, presence) => {
      const jobUid = this.#putOwned(this.#pods, pod, presence);
      if (jobUid !== undefined) this.#listener.onPod(jobUid, pod, presence);
    },
    workloads: (workload, presence) => {
      const [namespace, createdAt] = [namespaceOf(workload), timeOf(workload.metadata?.creationTimestamp) ?? 0];
      this.#lastWorkloadTimes.set(namespace, Math.max(createdAt, this.lastWorkloadAt(namespace) ?? 0));
      const jobUid = this.#putOwned(this.#workloads, workload, presence);
      if (jobUid !== undefined) this.#listener.onChange(jobUid);
    },
    events: (event, presence) => this.#putEvent(event, presence),
    localqueues: (queue, presence) => this.#putLocalQueue(queue, presence),
  };

  constructor(listener = NO_LISTENER) {
    this.#listener = listener;
  }

  get jobs(): ReadonlyMap<string, Job> {
    return this.#jobs;
  }

  get access(): Readonly<Record<CachedSource, Access>> {
    return this.#access;
  }

  childrenOf = (key: string): Job[] => this.#children.get(key);
  podsOf = (jobUid: string): Pod[] => this.#pods.get(jobUid);
  workloadsOf = (ownerUid: string): Workload[] => this.#workloads.get(ownerUid);
  lastWorkloadAt = (namespace: string): number | undefined => this.#lastWorkloadTimes.get(namespace);
  eventsOf = (objectUid: string): KubeEvent[] => this.#events.get(objectUid);
  claimEventsIn = (namespace: string): KubeEvent[] => this.#claimEvents.get(namespace);
  /** Counting from 1. */
  positionOf = (jobUid: string): number | undefined => this.#positions.get(jobUid);
  jobName = (uid: string): string | undefined => this.#jobs.get(uid)?.metadata?.name ?? this.#otherJobNames.get(uid);
  localQueue = (namespace: string, name: string): LocalQueue | undefined =>
    this.#localQueues.get(`${namespace}/${name}`);

  /** Nearest first. Undefined until they have been looked up. */
  ancestorsOf(job: Job): readonly Owner[] | undefined {
    return this.#ancestors.get(queuedOwnerOf(job)?.uid ?? '');
  }

  /** The ancestor whose Workload queues the Job, where it has none of its own. */
  queuedAncestorOf(job: Job): Owner | undefined {
    const owner = queuedOwnerOf(job);
    if (!owner || this.workloadsOf(uidOf(job)).length > 0) return undefined;
    return (this.ancestorsOf(job) ?? [owner]).findLast(({ uid = '' }) => this.workloadsOf(uid).length > 0);
  }

  /** The uid of the object that has the Job's Workload. */
  queuedUidOf(jobUid: string): string {
    return this.queuedAncestorOf(this.#jobs.get(jobUid) ?? {})?.uid ?? jobUid;
  }

  setAncestors(ancestors: readonly Owner[]): void {
    this.#ancestors.set(ancestors[0]?.uid ?? '', ancestors);
  }

  /** Takes what a `Query` has found. Its Jobs are a parent's children, which need not be in the scope. */
  putLoaded<Name extends keyof Resources>(
    resource: Name,
    object: Resources[Name],
    presence: Presence = 'present',
  ): void {
    if (resource === 'jobs') this.#putChild(object as Job, presence);
    else this.put(resource, object, presence);
  }

  put<Name extends keyof Resources>(resource: Name, object: Resources[Name], presence: Presence = 'present'): void {
    const uid = uidOf(object);
    if (presence === 'present' && this.#deleted.has(uid)) return;
    if (presence === 'deleted' && resource !== 'events' && resource !== 'jobs') this.#rememberDeletion(uid);
    this.#putters[resource](object, presence);
  }

  setAccess(source: CachedSource, access: Access): void {
    if (this.#access[source] === access) return;
    this.#access[source] = access;
    this.#listener.onAccess(source, access);
  }

  setPosition(jobUid: string, position: number | undefined): void {
    if (position === this.#positions.get(jobUid)) return;
    if (position === undefined) this.#positions.delete(jobUid);
    else this.#positions.set(jobUid, position);
    this.#listener.onChange(jobUid);
  }

  /** For a Job that is not cached itself, such as one that preempted another. */
  setJobName(uid: string, name: string): void {
    this.#otherJobNames.set(uid, name);
    this.#listener.onChange();
  }

  #putJob(job: Job, presence: Presence): void {
    if (presence !== 'present') this.#jobs.delete(uidOf(job));
    else if (isNewer(job, this.#jobs.get(uidOf(job)))) this.#jobs.set(uidOf(job), job);
    else return;
    this.#listener.onJob(job, presence);
    this.#putChild(job, presence);
  }

  #putChild(job: Job, presence: Presence): void {
    const owner = ownerOf(job);
    if (!owner || job.parent || !parentKindOf(owner)) return;
    const key = ownerKey(namespaceOf(job), owner);
    if (this.#children.put(key, job, presence)) this.#listener.onChild(key, job, presence);
  }

  /** Returns the Job's uid if anything changed. */
  #putOwned<T extends KubeObject>(index: ObjectIndex<T>, object: T, presence: Presence): string | undefined {
    const uid = uidOf(object);
    // Deleting a Job with --cascade=orphan removes its pods' owner references.
    const jobUid =
      this.#owners.get(uid) ??
      owningJobUid(object) ??
      object.metadata?.labels?.[KUEUE_LABEL.jobUid] ??
      podOwnerKeyOf(object);
    if (jobUid === undefined || !index.put(jobUid, object, presence)) return undefined;
    if (presence === 'present') this.#owners.set(uid, jobUid);
    else this.#owners.delete(uid);
    return jobUid;
  }

  #putEvent(event: KubeEvent, presence: Presence): void {
    if (event.involvedObject?.kind === 'PersistentVolumeClaim') {
      if (this.#claimEvents.put(namespaceOf(event), event, presence)) this.#listener.onChange();
      return;
    }
    const uid = event.involvedObject?.uid;
    if (uid && this.#events.put(uid, event, presence)) this.#listener.onChange(this.#owners.get(uid) ?? uid);
  }

  #putLocalQueue(queue: LocalQueue, presence: Presence): void {
    const key = `${namespaceOf(queue)}/${nameOf(queue)}`;
    if (presence === 'present') this.#localQueues.set(key, queue);
    else this.#localQueues.delete(key);
    this.#listener.onChange();
  }

  #rememberDeletion(uid: string): void {
    this.#deleted.add(uid);
    if (this.#deleted.size > MAX_REMEMBERED_DELETIONS) this.#deleted.delete(this.#deleted.values().next().value ?? '');
  }
}

function podOwnerKeyOf(object: KubeObject): string | undefined {
  const owner = ownerOf(object);
  return owner && POD_OWNER_KINDS.includes(owner.kind ?? '') ? ownerKey(namespaceOf(object), owner) : undefined;
}
