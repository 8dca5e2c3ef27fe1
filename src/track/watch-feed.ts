import { externalControllerOf, podSelectorOf, verdictOf } from '../objects/job.ts';
import { nameOf, namespaceOf, uidOf, type Job, type KubeEvent } from '../objects/kubernetes.ts';
import { mayHaveWorkload } from '../objects/kueue.ts';
import { KUEUE_LABEL } from '../objects/marks.ts';
import type { Resources } from '../objects/trim.ts';
import { Semaphore } from '../support/semaphore.ts';
import { untilAborted } from '../support/abort.ts';
import { resourceRefOf, type Cluster } from '../cluster/cluster.ts';
import { explainApiError } from '../cluster/errors.ts';
import { Mirror, type MirrorSpec } from '../cluster/mirror.ts';
import type { ObjectCache } from './object-cache.ts';

/** A source that kjob can do without holds the first report back no longer than this. */
const FIRST_LIST_MS = 4000;
const EXPECTED_WITHIN_MS = 10_000;
/** The names of a Job's pods and Workloads keep at least this much of its own. */
const KEPT_OF_NAME = 40;

/** Which Jobs to mirror. With neither names nor a selector, all of the namespace; with no namespace, all there are. */
export type JobScope = {
  namespace: string | undefined;
  labelSelector?: string;
  /** The Jobs that matter. They are read one by one where listing is refused. */
  names?: readonly string[];
  /** Mirrors every Job that the selector matches, not just those named. */
  open?: boolean;
  /** The Jobs are yet to be created, so no earlier event concerns them. */
  fresh?: boolean;
};

type Optional = Exclude<keyof Resources, 'jobs'>;
type Narrowing<Kind extends keyof Resources> = Partial<MirrorSpec<Kind>>;

/** Fills a `World` with one watch a kind, however many Jobs there are, each begun when a Job first needs it. */
export class WatchFeed {
  readonly #cluster: Cluster;
  readonly #world: ObjectCache;
  readonly #scope: JobScope;
  readonly #signal: AbortSignal;
  readonly #firstLists = new Map<string, Promise<void>>();
  readonly #expected = new Set<string>();
  /** The name of the only Job, for which the server can narrow each watch. */
  readonly #only: string | undefined;
  onAccess: (kind: Optional) => void = () => {};

  constructor(cluster: Cluster, world: ObjectCache, scope: JobScope, signal: AbortSignal) {
    this.#cluster = cluster;
    this.#world = world;
    this.#scope = scope;
    this.#signal = signal;
    this.#only = scope.names?.length === 1 && !scope.open ? scope.names[0] : undefined;
  }

  /** Resolves once the Jobs are listed. `onLost` is called if they can be followed no further. */
  async start(onLost: (error: unknown) => void): Promise<void> {
    const { namespace, labelSelector, names, open, fresh } = this.#scope;
    const wanted = names && !open ? new Set(names) : undefined;
    const listed = new Promise<void>((resolve, reject) => {
      const spec: MirrorSpec<'jobs'> = {
        resource: 'jobs',
        namespace,
        labelSelector,
        fieldSelector: this.#only && `metadata.name=${this.#only}`,
        essential: true,
        keep: (job) => wanted?.has(nameOf(job)) ?? true,
        getEach: names && namespace !== undefined ? (signal) => this.#getEach(names, signal) : undefined,
        onChange: (job, presence) => {
          this.#expected.delete(uidOf(job));
          this.#world.put('jobs', job, presence);
        },
        onAccess: (access) => access === 'readable' && resolve(),
      };
      new Mirror(this.#cluster, spec, this.#signal).run().catch((error: unknown) => {
        const worded = explainApiError(error, {
          verb: spec.getEach ? 'get' : 'list',
          resource: 'jobs',
          namespace,
        }) as Error;
        reject(worded);
        onLost(worded);
      });
    });
    await untilAborted(Promise.all([listed, fresh && this.#mirrorEvents()]), this.#signal);
  }

  /** Adds a Job that was read or created directly. It may be gone before the mirror sees it, and then none would tell. */
  expect(job: Job): void {
    const uid = uidOf(job);
    if (!this.#world.jobs.has(uid)) this.#expected.add(uid);
    this.#world.put('jobs', job);
    const check = async (): Promise<void> => {
      await this.#cluster.clock.sleep(EXPECTED_WITHIN_MS, this.#signal);
      if (!this.#expected.has(uid)) return;
      const latest = await this.#cluster.read(resourceRefOf('jobs', job), this.#signal, 'never').catch(() => job);
      const isThere = latest !== undefined && uidOf(latest) === uid;
      if (this.#expected.has(uid)) this.#world.put('jobs', isThere ? latest : job, isThere ? 'present' : 'vanished');
      if (isThere) await check();
    };
    if (this.#expected.has(uid)) check().catch(() => {});
  }

  /** Begins the watches that this Job needs, and resolves once they have had their say. */
  async cover(job: Job, { pastEvents = false } = {}): Promise<void> {
    const one = this.#only === undefined ? undefined : { uid: uidOf(job), namespace: namespaceOf(job) };
    const lists = [];
    if (!externalControllerOf(job)) lists.push(this.#mirror('pods', one && { labelSelector: podSelectorOf(job) }));
    if (mayHaveWorkload(job))
      lists.push(this.#mirror('workloads', one && { labelSelector: `${KUEUE_LABEL.jobUid}=${one.uid}` }));
    if (pastEvents || !verdictOf(job)) lists.push(this.#mirrorEvents());
    await Promise.all(lists);
  }

  coverLocalQueues(): void {
    void this.#mirror('localqueues');
  }

  /** A field selector takes one uid, and pods come and go, so events are sifted here. */
  #mirrorEvents(): Promise<void> {
    const prefix = this.#only?.slice(0, KEPT_OF_NAME) ?? '';
    const keep = ({ involvedObject: { kind = '', name = '' } = {} }: KubeEvent): boolean =>
      ['Job', 'Pod', 'Workload'].includes(kind) && name.includes(prefix);
    return this.#mirror('events', { keep, fromNow: this.#scope.fresh });
  }

  #mirror<Kind extends Optional>(resource: Kind, narrowing: Narrowing<Kind> = {}): Promise<void> {
    const key = `${resource} ${narrowing.labelSelector}`;
    const known = this.#firstLists.get(key);
    if (known) return known;
    const listed = new Promise<void>((resolve) => {
      const spec: MirrorSpec<Kind> = {
        ...narrowing,
        resource,
        namespace: this.#scope.namespace,
        onChange: (object, presence) => this.#world.put(resource, object, presence),
        onAccess: (access) => {
          if (access === 'unknown') return;
          const isNews = this.#world.access[resource] !== access;
          this.#world.access[resource] = access;
          if (isNews) this.onAccess(resource);
          resolve();
        },
      };
      void new Mirror(this.#cluster, spec, this.#signal).run();
    });
    const bounded = this.#cluster.clock.waitAtMost(FIRST_LIST_MS, untilAborted(listed, this.#signal)).catch(() => {});
    this.#firstLists.set(key, bounded);
    return bounded;
  }

  async #getEach(names: readonly string[], signal: AbortSignal): Promise<Job[]> {
    const places = new Semaphore(8);
    const ended = new Map([...this.#world.jobs.values()].filter(verdictOf).map((job) => [nameOf(job), job]));
    const read = async (name: string): Promise<Job | undefined> =>
      ended.get(name) ??
      places.run(() =>
        this.#cluster.read({ resource: 'jobs', namespace: this.#scope.namespace, name }, signal, 'never'),
      );
    return (await Promise.all(names.map(read))).filter((job) => job !== undefined);
  }
}
