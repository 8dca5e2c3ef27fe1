import type { ParentKind } from '../kinds/parent-kind.ts';
import type { Presence } from '../objects/availability.ts';
import { byCreation, namespaceOf, uidOf, type Job, type Pod } from '../objects/kubernetes.ts';
import { ownerKey, ownerOf } from '../objects/parent.ts';
import type { Child } from '../state/snapshot.ts';
import type { ObjectCache } from './object-cache.ts';

const MAX_DELETED_CHILDREN = 2000;

/** The Jobs of one parent. A restart deletes them and reuses their names, so the last state of each is kept by uid. */
export class Children {
  readonly #kind: ParentKind;
  readonly #parent: Job;
  readonly #cache: ObjectCache;
  readonly #onPod: (pod: Pod) => void;
  readonly #ownerKeys = new Set<string>();
  readonly #children = new Map<string, Child>();
  readonly #deletedUids: string[] = [];

  /** `onPod` gets the pods that the cache had before their owner was known to belong to the parent. */
  constructor(kind: ParentKind, parent: Job, cache: ObjectCache, onPod: (pod: Pod) => void) {
    this.#kind = kind;
    this.#parent = parent;
    this.#cache = cache;
    this.#onPod = onPod;
    this.updateParent(parent);
  }

  /** Oldest first. */
  get all(): Child[] {
    return [...this.#children.values()].sort((a, b) => byCreation(a.job, b.job));
  }

  get keys(): string[] {
    return [...this.#ownerKeys, ...this.#children.keys()];
  }

  get(uid: string): Child | undefined {
    return this.#children.get(uid);
  }

  /** Its owners can change, as when each attempt has a Ray cluster of its own. */
  updateParent(parent: Job): void {
    for (const owner of parent.parent?.owners ?? []) {
      const key = ownerKey(namespaceOf(parent), owner);
      if (this.#ownerKeys.has(key)) continue;
      this.#ownerKeys.add(key);
      for (const job of this.#cache.childrenOf(key)) this.update(job, 'present');
      for (const pod of this.#cache.podsOf(key)) this.#onPod(pod);
    }
  }

  /** Returns whether the Job is one of these. */
  update(job: Job, presence: Presence): boolean {
    const uid = uidOf(job);
    const before = this.#children.get(uid);
    if (!before && !this.#isOwn(job)) return false;
    // A direct read can deliver a Job after the watch has reported it deleted.
    if (before && before.presence !== 'present') return true;
    const latest = presence === 'vanished' ? (before?.job ?? job) : job;
    this.#children.set(uid, { ...this.#kind.roleOf(latest), job: latest, presence });
    if (!before) for (const pod of this.#cache.podsOf(uid)) this.#onPod(pod);
    if (presence !== 'present' && this.#deletedUids.push(uid) > MAX_DELETED_CHILDREN) {
      this.#children.delete(this.#deletedUids.shift() ?? '');
    }
    return true;
  }

  /** The Jobs of an earlier parent of the same name may still be there. */
  #isOwn(job: Job): boolean {
    const owner = ownerOf(job);
    if (owner?.kind === this.#kind.kind) return owner.uid === uidOf(this.#parent);
    return (job.metadata?.creationTimestamp ?? '') >= (this.#parent.metadata?.creationTimestamp ?? '');
  }
}
