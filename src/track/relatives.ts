import type { Cluster } from '../cluster/cluster.ts';
import { readAncestors } from '../kinds/ancestors.ts';
import type { Presence } from '../objects/availability.ts';
import { verdictOf } from '../objects/job.ts';
import { uidOf, type Job, type Pod } from '../objects/kubernetes.ts';
import { mayHaveWorkload } from '../objects/kueue.ts';
import { queuedOwnerOf } from '../objects/parent.ts';
import { ignoreError } from '../support/debug.ts';
import { memoize } from '../support/memoize.ts';
import { Semaphore } from '../support/semaphore.ts';
import type { ObjectCache } from './object-cache.ts';
import type { TrackedJob } from './tracked-job.ts';

const MAX_PARALLEL_LOOKUPS = 16;

/** Passes changes on within a family: from Jobs and pods up to their parent, and from a Workload down to the Jobs. */
export class Relatives {
  readonly #cluster: Cluster;
  readonly #cache: ObjectCache;
  readonly #signal: AbortSignal;
  readonly #onChange: (uid: string) => void;
  /** By the keys of their children. */
  readonly #parents = new TrackedIndex();
  /** By the uids of their ancestors. */
  readonly #descendants = new TrackedIndex();
  readonly #lookups = new Map<string, Promise<void>>();
  readonly #requests = new Semaphore(MAX_PARALLEL_LOOKUPS);

  /** `onChange` gets the uid of each tracked Job that a change to a relative concerns. */
  constructor(cluster: Cluster, cache: ObjectCache, signal: AbortSignal, onChange: (uid: string) => void) {
    this.#cluster = cluster;
    this.#cache = cache;
    this.#signal = signal;
    this.#onChange = onChange;
  }

  /** Call it again whenever the Job has changed. */
  add(tracked: TrackedJob): void {
    const owner = queuedOwnerOf(tracked.job);
    if (owner) this.#descendants.add([owner.uid ?? '', ...tracked.ancestorUids], tracked);
    if (tracked.job.parent) this.#parents.add(tracked.childKeys, tracked);
  }

  remove(tracked: TrackedJob): void {
    this.#descendants.delete(tracked);
    this.#parents.delete(tracked);
  }

  onChild(key: string, job: Job, presence: Presence): void {
    for (const parent of this.#parents.get(key)) {
      if (!parent.updateChild(job, presence)) continue;
      this.#parents.add([uidOf(job)], parent);
      this.#onChange(parent.uid);
    }
  }

  onPod(key: string, pod: Pod, presence: Presence): void {
    for (const parent of this.#parents.get(key)) {
      parent.updatePod(pod, presence);
      this.#onChange(parent.uid);
    }
  }

  onChange(key: string): void {
    for (const { uid } of this.#parents.get(key)) this.#onChange(uid);
    for (const { uid } of this.#descendants.get(key)) this.#onChange(uid);
  }

  /** Whether to look for its Workload among its ancestors. Once it has ended, that is worth it only for one Job. */
  lacksWorkload(tracked: TrackedJob, isOnlyJob: boolean): boolean {
    const { job } = tracked;
    if (!queuedOwnerOf(job) || !mayHaveWorkload(job) || (verdictOf(job) && !isOnlyJob)) return false;
    return (
      this.#cache.access.workloads === 'readable' && !this.#cache.ancestorsOf(job) && tracked.workloads.length === 0
    );
  }

  /** Never rejects. */
  lookUpAncestors({ job }: TrackedJob): Promise<void> {
    const ownerUid = queuedOwnerOf(job)?.uid ?? '';
    const lookUp = async (): Promise<void> => {
      const ancestors = await this.#requests.run(() => readAncestors(this.#cluster, job, this.#signal));
      this.#cache.setAncestors(ancestors.map(({ owner }) => owner));
      for (const tracked of [...this.#descendants.get(ownerUid)]) this.add(tracked);
      this.onChange(ownerUid);
    };
    return memoize(this.#lookups, ownerUid, () => lookUp().catch(ignoreError("read a Job's owners", this.#signal)));
  }
}

/** Many Jobs for a key, and many keys for a Job. */
class TrackedIndex {
  readonly #byKey = new Map<string, Set<TrackedJob>>();
  readonly #keys = new Map<TrackedJob, Set<string>>();

  get(key: string): Iterable<TrackedJob> {
    return this.#byKey.get(key) ?? [];
  }

  add(keys: readonly string[], tracked: TrackedJob): void {
    for (const key of keys) {
      memoize(this.#byKey, key, () => new Set()).add(tracked);
      memoize(this.#keys, tracked, () => new Set()).add(key);
    }
  }

  delete(tracked: TrackedJob): void {
    for (const key of this.#keys.get(tracked) ?? []) {
      const others = this.#byKey.get(key);
      if (others?.delete(tracked) && others.size === 0) this.#byKey.delete(key);
    }
    this.#keys.delete(tracked);
  }
}
