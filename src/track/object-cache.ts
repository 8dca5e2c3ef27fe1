import {
  nameOf,
  namespaceOf,
  owningJobUid,
  uidOf,
  type Job,
  type KubeEvent,
  type KubeObject,
  type Pod,
} from '../objects/kubernetes.ts';
import type { LocalQueue, Workload } from '../objects/kueue.ts';
import { KUEUE_LABEL } from '../objects/marks.ts';
import type { Resources } from '../objects/trim.ts';
import type { Access, Presence } from '../objects/availability.ts';

/** Enough to outlast any list that was under way when its object was deleted. */
const REMEMBERED_DELETIONS = 10_000;

export type WorldListener = {
  job(job: Job, presence: Presence): void;
  pod(jobUid: string, pod: Pod, presence: Presence): void;
  /** Something else about this Job changed; with no uid, about any Job. */
  other(jobUid?: string): void;
};

/** The latest known objects, found by the uid of their Job, since a name is no identity. */
export class ObjectCache {
  readonly jobs = new Map<string, Job>();
  readonly access: Record<Exclude<keyof Resources, 'jobs'>, Access> = {
    pods: 'unknown',
    events: 'unknown',
    workloads: 'unknown',
    localqueues: 'unknown',
  };
  /** By Job, counting from 1. */
  readonly positions = new Map<string, number>();
  /** Names of Jobs that are not mirrored, such as preemptors. */
  readonly otherJobNames = new Map<string, string>();
  listener: WorldListener = { job() {}, pod() {}, other() {} };
  readonly #pods = new Groups<Pod>();
  readonly #workloads = new Groups<Workload>();
  readonly #events = new Groups<KubeEvent>();
  readonly #localQueues = new Map<string, LocalQueue>();
  readonly #jobUids = new Map<string, string>();
  readonly #deleted = new Set<string>();
  readonly #putters: { [Kind in keyof Resources]: (object: Resources[Kind], presence: Presence) => void } = {
    jobs: (job, presence) => this.#putJob(job, presence),
    pods: (pod, presence) => this.#putOwned('pods', pod, presence),
    workloads: (workload, presence) => this.#putOwned('workloads', workload, presence),
    events: (event, presence) => this.#putEvent(event, presence),
    localqueues: (queue, presence) => this.#putLocalQueue(queue, presence),
  };

  podsOf = (jobUid: string): Pod[] => this.#pods.of(jobUid);
  workloadsOf = (jobUid: string): Workload[] => this.#workloads.of(jobUid);
  eventsOf = (objectUid: string): KubeEvent[] => this.#events.of(objectUid);
  localQueue = (namespace: string, name: string): LocalQueue | undefined =>
    this.#localQueues.get(`${namespace}/${name}`);

  put<Kind extends keyof Resources>(kind: Kind, object: Resources[Kind], presence: Presence = 'present'): void {
    const uid = uidOf(object);
    if (presence === 'present' && this.#deleted.has(uid)) return;
    if (presence === 'deleted' && kind !== 'events' && kind !== 'jobs') this.#noteDeleted(uid);
    this.#putters[kind](object, presence);
  }

  #putJob(job: Job, presence: Presence): void {
    if (presence !== 'present') this.jobs.delete(uidOf(job));
    else if (isNewer(job, this.jobs.get(uidOf(job)))) this.jobs.set(uidOf(job), job);
    else return;
    this.listener.job(job, presence);
  }

  #putOwned(kind: keyof Resources, object: KubeObject, presence: Presence): void {
    const uid = uidOf(object);
    // Deleting a Job without its pods takes their owner away.
    const jobUid = this.#jobUids.get(uid) ?? owningJobUid(object) ?? object.metadata?.labels?.[KUEUE_LABEL.jobUid];
    if (jobUid === undefined || !(kind === 'pods' ? this.#pods : this.#workloads).put(jobUid, object, presence)) return;
    if (presence === 'present') this.#jobUids.set(uid, jobUid);
    else this.#jobUids.delete(uid);
    if (kind === 'pods') this.listener.pod(jobUid, object, presence);
    else this.listener.other(jobUid);
  }

  #putEvent(event: KubeEvent, presence: Presence): void {
    const uid = event.involvedObject?.uid;
    if (uid && this.#events.put(uid, event, presence)) this.listener.other(this.#jobUids.get(uid) ?? uid);
  }

  #putLocalQueue(queue: LocalQueue, presence: Presence): void {
    const key = `${namespaceOf(queue)}/${nameOf(queue)}`;
    if (presence === 'present') this.#localQueues.set(key, queue);
    else this.#localQueues.delete(key);
    this.listener.other();
  }

  #noteDeleted(uid: string): void {
    this.#deleted.add(uid);
    if (this.#deleted.size > REMEMBERED_DELETIONS) this.#deleted.delete(this.#deleted.values().next().value ?? '');
  }
}

class Groups<T extends KubeObject> {
  readonly #groups = new Map<string, Map<string, T>>();

  of(key: string): T[] {
    return [...(this.#groups.get(key)?.values() ?? [])];
  }

  /** Returns whether that was news. */
  put(key: string, object: T, presence: Presence): boolean {
    const group = this.#groups.get(key) ?? new Map<string, T>();
    if (presence !== 'present') group.delete(uidOf(object));
    else if (isNewer(object, group.get(uidOf(object)))) group.set(uidOf(object), object);
    else return false;
    if (group.size > 0) this.#groups.set(key, group);
    else this.#groups.delete(key);
    return true;
  }
}

/** A direct read can overtake a watch. Versions that are not numbers cannot be compared, and count as news. */
function isNewer(object: KubeObject, known: KubeObject | undefined): boolean {
  return !(Number(object.metadata?.resourceVersion) <= Number(known?.metadata?.resourceVersion));
}
