import { resourceOf, type ListQuery } from '../cluster/cluster.ts';
import { explainApiError, nullIfForbidden } from '../cluster/errors.ts';
import { Mirror, type MirrorOptions } from '../cluster/mirror.ts';
import type { ParentKind } from '../kinds/parent-kind.ts';
import { trimParent } from '../kinds/parent-kinds.ts';
import { readJob } from '../kinds/read-parents.ts';
import type { Presence } from '../objects/availability.ts';
import { typedNameOf, verdictOf } from '../objects/job.ts';
import { nameOf, uidOf, type Job } from '../objects/kubernetes.ts';
import { trim } from '../objects/trim.ts';
import { AbortScope } from '../support/abort.ts';
import { ignoreError, noteIgnored } from '../support/debug.ts';
import { Semaphore } from '../support/semaphore.ts';
import type { FeedContext } from './feed.ts';
import { jobQueriesOf, jobQueryFor } from './job-queries.ts';
import type { JobQuery } from './queries.ts';

/** A Job that the watch has not shown after this long is read directly. */
const UNSEEN_JOB_MS = 10_000;
const MAX_PARALLEL_GETS = 8;
/** A kind that nobody named delays the start by no more than this. */
const OPTIONAL_KIND_TIMEOUT_MS = 4000;

/** Keeps the scope's Jobs in the cache. These are the only watches that kjob cannot do without. */
export class JobWatch {
  readonly #context: FeedContext;
  readonly #unseen = new Set<string>();
  readonly #gets = new Semaphore(MAX_PARALLEL_GETS);
  /** The watches that show one Job each, by `typedNameOf`. */
  readonly #byName = new Map<string, AbortScope>();

  constructor(context: FeedContext) {
    this.#context = context;
  }

  /** Resolves once the Jobs are listed. A failure goes to `onFailure`, now or later. */
  async start(): Promise<void> {
    const { scope } = this.#context;
    await Promise.all([...jobQueriesOf(scope).map((query) => this.#watch(query)), this.addKinds(scope.kinds ?? [])]);
  }

  /** Also watches all parents of these kinds. It is no failure if the cluster lacks one, or the user may not list it. */
  async addKinds(kinds: readonly ParentKind[]): Promise<void> {
    const { cluster, cache, scope, signal } = this.#context;
    // These have watches of their own.
    const named = new Set(scope.jobs?.map(typedNameOf));
    const watchKind = (kind: ParentKind): Promise<void> =>
      new Promise((resolve) => {
        const options: MirrorOptions<Job> = {
          ...sourceOf(kind, { namespace: scope.namespace, labelSelector: scope.labelSelector }),
          filter: (job) => !named.has(typedNameOf(job)),
          onChange: (job, presence) => {
            this.#unseen.delete(uidOf(job));
            cache.put('jobs', job, presence);
          },
          onAccess: () => resolve(),
        };
        void new Mirror(cluster, options, signal).run();
      });
    if (kinds.length > 0) await cluster.clock.waitAtMost(OPTIONAL_KIND_TIMEOUT_MS, Promise.all(kinds.map(watchKind)));
  }

  /** A Job that is deleted between two lists is in neither, so the watch alone would never report it gone. */
  add(job: Job): void {
    const { cache } = this.#context;
    if (this.#byName.get(typedNameOf(job))?.signal.aborted) this.#watchByName(job);
    const isUnseen = !cache.jobs.has(uidOf(job));
    cache.put('jobs', job);
    if (isUnseen) this.#expectFromWatch(job);
  }

  remove(job: Job): void {
    this.#unseen.delete(uidOf(job));
    this.#byName.get(typedNameOf(job))?.close();
  }

  #watch({ kind, labelSelector, fieldSelector, names }: JobQuery): Promise<void> {
    const { cluster, cache, scope, signal } = this.#context;
    const { namespace, includesUnnamed } = scope;
    const wanted = names && !includesUnnamed ? new Set(names) : undefined;
    const lifetime = new AbortScope(signal);
    const named = names?.map((name): Job => ({
      kind: kind?.kind,
      apiVersion: kind?.apiVersion,
      metadata: { namespace, name },
    }));
    if (fieldSelector !== undefined) for (const job of named ?? []) this.#byName.set(typedNameOf(job), lifetime);
    const isUserSelector = wanted !== undefined && labelSelector !== undefined && labelSelector === scope.labelSelector;
    return new Promise((resolve) => {
      const options: MirrorOptions<Job> = {
        ...sourceOf(kind, { namespace, labelSelector, fieldSelector }),
        isRequired: true,
        filter: (job) => wanted?.has(nameOf(job)) ?? true,
        getEach: named && namespace !== undefined ? (until) => this.#getEach(named, until) : undefined,
        onChange: (job, presence) => {
          this.#unseen.delete(uidOf(job));
          if (presence === 'present' || !isUserSelector || verdictOf(job)) return cache.put('jobs', job, presence);
          this.#confirmGone(job, presence).catch((error: unknown) => this.#context.onFailure(error));
        },
        onAccess: (access) => access === 'readable' && resolve(),
      };
      new Mirror(cluster, options, lifetime.signal).run().catch((error: unknown) => {
        const verb = options.getEach ? 'get' : 'list';
        this.#context.onFailure(explainApiError(error, { ...options.query, verb }));
      });
    });
  }

  #watchByName(job: Job): void {
    void this.#watch(jobQueryFor(job));
  }

  /** To a watch with a selector, a Job that loses its label looks deleted. */
  async #confirmGone(job: Job, presence: Presence): Promise<void> {
    const { cluster, cache, signal } = this.#context;
    const latest = await this.#gets.run(() => readJob(cluster, job, signal)).catch(nullIfForbidden);
    if (!latest || uidOf(latest) !== uidOf(job)) return cache.put('jobs', job, presence);
    if (this.#byName.get(typedNameOf(job))?.signal.aborted !== false) this.#watchByName(job);
    // It may be deleted before the new watch has listed it.
    cache.put('jobs', latest);
    this.#expectFromWatch(latest);
  }

  #expectFromWatch(job: Job): void {
    this.#unseen.add(uidOf(job));
    this.#pollUntilSeen(job).catch(ignoreError(`poll ${typedNameOf(job)}`, this.#context.signal));
  }

  async #pollUntilSeen(job: Job): Promise<void> {
    const { cluster, cache, signal } = this.#context;
    const uid = uidOf(job);
    for (;;) {
      await cluster.clock.sleep(UNSEEN_JOB_MS, signal);
      if (!this.#unseen.has(uid)) return;
      const latest = await readJob(cluster, job, signal, 'never').catch(
        (error: unknown) => noteIgnored(`get ${typedNameOf(job)}`, error) ?? job,
      );
      if (!this.#unseen.has(uid)) return;
      if (!latest || uidOf(latest) !== uid) return cache.put('jobs', job, 'vanished');
      cache.put('jobs', latest);
    }
  }

  async #getEach(named: readonly Job[], signal: AbortSignal): Promise<Job[]> {
    const { cluster, cache, scope } = this.#context;
    const ended = new Map([...cache.jobs.values()].filter(verdictOf).map((job) => [typedNameOf(job), job]));
    const get = async (job: Job): Promise<Job | undefined> =>
      (scope.mayBeReplaced ? undefined : ended.get(typedNameOf(job))) ??
      this.#gets.run(() => readJob(cluster, job, signal, 'never'));
    return (await Promise.all(named.map(get))).filter((job) => job !== undefined);
  }
}

/** With no kind, for batch Jobs. */
function sourceOf(
  kind: ParentKind | undefined,
  query: Omit<ListQuery, 'resource'>,
): Pick<MirrorOptions<Job>, 'query' | 'trim'> {
  return {
    query: { ...query, resource: resourceOf(kind?.kind ?? 'Job'), apiVersion: kind?.apiVersion },
    trim: (raw) => (kind ? trimParent(kind, raw) : trim('jobs', raw)),
  };
}
