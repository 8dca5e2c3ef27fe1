import type { Json } from '../resources.ts';

export type WatchEvent = { type: string; object: Json };
type Watcher = (event: WatchEvent) => void;

/** The objects of one resource, and every change to them, so that a watch can start from any version. */
export class Store {
  version = 1;
  readonly watchers = new Set<Watcher>();
  #objects = new Map<string, Json>();
  #history: WatchEvent[] = [];

  get(namespace: string, name: string): Json {
    return this.#objects.get(`${namespace}/${name}`);
  }

  all(): Json[] {
    return [...this.#objects.values()];
  }

  since(version: number): WatchEvent[] {
    return this.#history.slice(version - 1);
  }

  /** Stores a copy with a new resourceVersion, and returns it. */
  change(given: Json, { isDeletion = false } = {}): Json {
    const object = { ...given, metadata: { ...given.metadata, resourceVersion: String(++this.version) } };
    const key = `${object.metadata.namespace}/${object.metadata.name}`;
    const event = { type: isDeletion ? 'DELETED' : this.#objects.has(key) ? 'MODIFIED' : 'ADDED', object };
    if (isDeletion) this.#objects.delete(key);
    else this.#objects.set(key, object);
    this.#history.push(event);
    for (const watcher of this.watchers) watcher(event);
    return object;
  }
}
