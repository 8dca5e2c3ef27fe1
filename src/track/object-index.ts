import type { Presence } from '../objects/availability.ts';
import { uidOf, type KubeObject } from '../objects/kubernetes.ts';

/** Objects grouped by a key, such as their owner's uid. It keeps the newest version of each. */
export class ObjectIndex<T extends KubeObject> {
  readonly #groups = new Map<string, Map<string, T>>();

  get(key: string): T[] {
    return [...(this.#groups.get(key)?.values() ?? [])];
  }

  /** Returns false where a version at least as new is there already. */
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

/** A direct read can overtake a watch. Versions that are not numbers cannot be compared, and count as newer. */
export function isNewer(object: KubeObject, known: KubeObject | undefined): boolean {
  return !(Number(object.metadata?.resourceVersion) <= Number(known?.metadata?.resourceVersion));
}
