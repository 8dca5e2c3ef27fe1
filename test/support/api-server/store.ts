import type { Json } from '../resources.ts';

/** `previous` is the object before a modification. */
export type StoreEvent = { type: 'ADDED' | 'MODIFIED' | 'DELETED'; object: Json; previous?: Json };

/** The objects of one resource, and the changes to them, so that a watch can start from an earlier version. */
export class Store {
  version = 1;
  readonly listeners = new Set<(event: StoreEvent) => void>();
  /** The lists that are being read in pages, by the ID in their continue tokens. */
  readonly pagedLists = new Map<string, Json[]>();
  #objects = new Map<string, Json>();
  #history: StoreEvent[] = [];

  get(namespace: string, name: string): Json {
    return this.#objects.get(`${namespace}/${name}`);
  }

  all(): Json[] {
    return [...this.#objects.values()];
  }

  /** Undefined where that version has been compacted. */
  since(version: number): StoreEvent[] | undefined {
    const start = this.#history.length - (this.version - version);
    return start < 0 ? undefined : this.#history.slice(start);
  }

  /** Forgets every version so far, as etcd does every few minutes. */
  compact(): void {
    this.version++;
    this.#history = [];
    this.pagedLists.clear();
  }

  /** Stores a copy with a new resourceVersion, and returns it. */
  change(given: Json, { isDeletion = false } = {}): Json {
    const object = { ...given, metadata: { ...given.metadata, resourceVersion: String(++this.version) } };
    const key = `${object.metadata.namespace ?? ''}/${object.metadata.name}`;
    const previous = this.#objects.get(key);
    const event: StoreEvent = { type: isDeletion ? 'DELETED' : previous ? 'MODIFIED' : 'ADDED', object, previous };
    if (isDeletion) this.#objects.delete(key);
    else this.#objects.set(key, object);
    this.#history.push(event);
    for (const listener of this.listeners) listener(event);
    return object;
  }
}
