import type { Access, Presence } from '../objects/availability.ts';
import { uidOf } from '../objects/kubernetes.ts';
import { trim, type Resources } from '../objects/trim.ts';
import { backoffMs } from '../support/backoff.ts';
import { AbortScope } from '../support/abort.ts';
import type { Cluster, Selectors } from './cluster.ts';
import { ApiError, ContactLost, hasCode, isTransient, retryAfterMs } from './errors.ts';
import { openWatch, readWatch, type Watch } from './watch.ts';

const POLL_MS = 2000;
const FIRST_RECHECK_MS = 5000;
const LAST_RECHECK_MS = 600_000;
/** Some proxies pass lists and break watches. After this many failures in a row, a list takes the watch's turn. */
const WATCH_FAILURES = 4;

/** A list of nothing still says that the server is up, and where a watch may begin. */
const NO_OBJECT = { fieldSelector: 'metadata.name=-' };

export type MirrorSpec<Kind extends keyof Resources> = Selectors & {
  resource: Kind;
  namespace: string | undefined;
  /** An essential mirror's failures are an outage; any other tries quietly for ever. */
  essential?: boolean;
  /** Skips the objects that exist already. */
  fromNow?: boolean;
  keep?(object: Resources[Kind]): boolean;
  /** Reads the objects one by one, where listing them is refused. */
  getEach?(signal: AbortSignal): Promise<Resources[Kind][]>;
  onChange(object: Resources[Kind], presence: Presence): void;
  /** Called after each list, and each failure of one. */
  onAccess(access: Access): void;
};

/** Tells of every change to one kind of object, by list and watch, or by polling where those are refused. */
export class Mirror<Kind extends keyof Resources> {
  readonly #cluster: Cluster;
  readonly #spec: MirrorSpec<Kind>;
  readonly #signal: AbortSignal;
  #known = new Map<string, Resources[Kind]>();
  #resourceVersion: string | undefined;
  #hasListed = false;
  #watchFailures = 0;
  readonly #refusedUntil = { list: 0, watch: 0 };
  #refusals = 0;

  constructor(cluster: Cluster, spec: MirrorSpec<Kind>, signal: AbortSignal) {
    this.#cluster = cluster;
    this.#spec = spec;
    this.#signal = signal;
  }

  /** Resolves when the signal aborts. Only an essential mirror rejects. */
  async run(): Promise<void> {
    for (let failures = 0; !this.#signal.aborted;) {
      const startedAt = this.#cluster.clock.now();
      let pauseMs: number;
      try {
        pauseMs = await this.#step();
        failures = 0;
      } catch (error) {
        if (this.#signal.aborted) return;
        if (this.#spec.essential && !isTransient(error) && !this.#hasListed) throw error;
        if (this.#spec.essential && error instanceof ContactLost) throw error;
        if (!this.#hasListed) this.#spec.onAccess('unknown');
        failures = this.#cluster.clock.now() - startedAt > POLL_MS ? 1 : failures + 1;
        pauseMs = Math.max(backoffMs(failures, error instanceof ApiError ? 10_000 : POLL_MS), retryAfterMs(error));
      }
      if (pauseMs > 0) await this.#cluster.clock.sleep(pauseMs, this.#signal).catch(() => {});
    }
  }

  /** Lists or watches once. Resolves to the pause before the next step. */
  async #step(): Promise<number> {
    const scope = new AbortScope(this.#signal);
    try {
      const attempt = (): Promise<Watch | number> =>
        this.#connect(scope.signal).catch((error: unknown) => {
          // Once a Job has been read, a refusal to read it again leaves its outcome as unknown as an outage does.
          throw this.#hasListed && error instanceof ApiError ? error.asTransient() : error;
        });
      const opened = await (this.#spec.essential ? this.#cluster.client.retry(attempt, scope.signal) : attempt());
      return typeof opened === 'number' ? opened : await this.#follow(opened);
    } finally {
      scope.close();
    }
  }

  /** Resolves to an open watch, or to a pause after a list. */
  async #connect(signal: AbortSignal): Promise<Watch | number> {
    const from = this.#cluster.clock.now() < this.#refusedUntil.watch ? undefined : this.#resourceVersion;
    const watch = from === undefined ? undefined : await this.#resume(from, signal);
    if (watch) return watch;
    const isPolling = this.#cluster.clock.now() < this.#refusedUntil.watch || this.#watchFailures >= WATCH_FAILURES;
    return (await this.#list(signal)) ?? (isPolling ? POLL_MS : 0);
  }

  /** Only a resumed watch shows the last state of what was deleted meanwhile, so it is not given up in an outage. */
  async #resume(from: string, signal: AbortSignal): Promise<Watch | undefined> {
    for (let isServerUp = false; ; isServerUp = true) {
      try {
        return await openWatch(this.#cluster, this.#spec, from, signal);
      } catch (error) {
        if (!(error instanceof ApiError) && !isTransient(error)) throw error;
        this.#watchFailures++;
        if (hasCode(error, 410)) return undefined;
        if (isServerUp || !isTransient(error)) return void this.#refuse('watch');
        if (error instanceof ApiError && this.#watchFailures < WATCH_FAILURES) throw error;
        await this.#cluster.list({ ...this.#spec, ...(this.#spec.fieldSelector ? {} : NO_OBJECT) }, signal, 'never');
      }
    }
  }

  async #follow(watch: Watch): Promise<number> {
    const startedAt = this.#cluster.clock.now();
    const startedFrom = this.#resourceVersion;
    try {
      await readWatch(watch, ({ type, object }) => {
        if (type === 'ADDED' || type === 'MODIFIED') this.#put(trim(this.#spec.resource, object), 'present');
        if (type === 'DELETED') this.#put(trim(this.#spec.resource, object), 'deleted');
        this.#resourceVersion = object?.metadata?.resourceVersion ?? this.#resourceVersion;
      });
    } catch (error) {
      if (!(error instanceof ApiError) && !isTransient(error)) throw error;
      if (error instanceof ApiError && error.code !== 429) this.#resourceVersion = undefined;
    }
    const hasWorked =
      this.#cluster.clock.now() - startedAt > POLL_MS || (this.#resourceVersion ?? startedFrom) !== startedFrom;
    this.#watchFailures = hasWorked ? 0 : this.#watchFailures + 1;
    if (hasWorked) this.#refusals = 0;
    if (this.#watchFailures >= WATCH_FAILURES) this.#resourceVersion = undefined;
    return backoffMs(this.#watchFailures, POLL_MS) / 2;
  }

  /** Resolves to a pause where listing is refused. */
  async #list(signal: AbortSignal): Promise<number | undefined> {
    const spec = this.#spec;
    try {
      if (this.#cluster.clock.now() >= this.#refusedUntil.list) {
        const { items, resourceVersion } = await this.#fetch(signal);
        this.#replace(items);
        this.#resourceVersion = resourceVersion;
        return undefined;
      }
    } catch (error) {
      if (!hasCode(error, 403, 404) || error.isTransient || (spec.essential && !spec.getEach)) throw error;
      this.#refuse('list');
      if (!spec.getEach) spec.onAccess(error.code === 403 ? 'forbidden' : 'absent');
    }
    this.#resourceVersion = undefined;
    if (!spec.getEach) return this.#refusedUntil.list - this.#cluster.clock.now();
    this.#replace(await spec.getEach(signal));
    return POLL_MS + this.#known.size * 50;
  }

  async #fetch(signal: AbortSignal): Promise<{ items: Resources[Kind][]; resourceVersion: string }> {
    const nothing = this.#spec.fromNow && !this.#hasListed ? NO_OBJECT : {};
    return this.#cluster.list({ ...this.#spec, ...nothing }, signal, 'never');
  }

  /** A refusal may be a restarted server's, or be mended, so the call is tried again, ever more rarely. */
  #refuse(verb: 'list' | 'watch'): void {
    this.#refusedUntil[verb] =
      this.#cluster.clock.now() + Math.min(LAST_RECHECK_MS, FIRST_RECHECK_MS * 4 ** this.#refusals++);
  }

  #replace(items: Resources[Kind][]): void {
    const before = this.#known;
    this.#known = new Map();
    for (const item of items) {
      const known = before.get(uidOf(item));
      before.delete(uidOf(item));
      const isSame =
        known?.metadata?.resourceVersion && known.metadata.resourceVersion === item.metadata?.resourceVersion;
      if (isSame) this.#known.set(uidOf(item), known);
      else this.#put(item, 'present');
    }
    for (const missing of before.values()) this.#spec.onChange(missing, 'vanished');
    this.#hasListed = true;
    this.#spec.onAccess('readable');
  }

  #put(object: Resources[Kind], presence: Presence): void {
    if (this.#spec.keep?.(object) === false) return;
    if (presence === 'present') this.#known.set(uidOf(object), object);
    else this.#known.delete(uidOf(object));
    this.#spec.onChange(object, presence);
  }
}
