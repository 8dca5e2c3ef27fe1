import { resourceRefOf } from '../cluster/cluster.ts';
import { explainApiError, nullIfForbidden } from '../cluster/errors.ts';
import { Mirror, type MirrorOptions } from '../cluster/mirror.ts';
import type { Presence } from '../objects/availability.ts';
import { verdictOf } from '../objects/job.ts';
import { nameOf, uidOf, type Job } from '../objects/kubernetes.ts';
import { AbortScope } from '../support/abort.ts';
import { ignoreError, noteIgnored } from '../support/debug.ts';
import { Semaphore } from '../support/semaphore.ts';
import type { FeedContext } from './feed.ts';
import { jobQueriesOf, jobQueryByName } from './needs.ts';
import type { JobQuery } from './queries.ts';

/** A Job that the watch has not shown after this long is read directly. */
const UNSEEN_JOB_MS = 10_000;
const MAX_PARALLEL_GETS = 8;

/** Keeps the scope's Jobs in the cache. These are the only watches that kjob cannot do without. */
export class JobWatch {
  readonly #context: FeedContext;
  readonly #unseen = new Set<string>();
  readonly #gets = new Semaphore(MAX_PARALLEL_GETS);
  /** The watches that show one Job each, by its name. */
  readonly #byName = new Map<string, AbortScope>();

  constructor(context: FeedContext) {
    this.#context = context;
  }

  /** Resolves once the Jobs are listed. A failure goes to `onFailure`, now or later. */
  async start(): Promise<void> {
    await Promise.all(jobQueriesOf(this.#context.scope).map((query) => this.#watch(query)));
  }

  /** A Job that is deleted between two lists is in neither, so the watch alone would never report it gone. */
  add(job: Job): void {
    const { cache } = this.#context;
    if (this.#byName.get(nameOf(job))?.signal.aborted) this.#watchByName(job);
    const isUnseen = !cache.jobs.has(uidOf(job));
    cache.put('jobs', job);
    if (isUnseen) this.#expectFromWatch(job);
  }

  remove(job: Job): void {
    this.#unseen.delete(uidOf(job));
    this.#byName.get(nameOf(job))?.close();
  }

  #watch({ labelSelector, fieldSelector, names }: JobQuery): Promise<void> {
    const { cluster, cache, scope, signal } = this.#context;
    const { namespace, includesUnnamed } = scope;
    const wanted = names && !includesUnnamed ? new Set(names) : undefined;
    const lifetime = new AbortScope(signal);
    if (fieldSelector !== undefined) for (const name of names ?? []) this.#byName.set(name, lifetime);
    const isUserSelector = wanted !== undefined && labelSelector !== undefined && labelSelector === scope.labelSelector;
    return new Promise((resolve) => {
      const options: MirrorOptions<'jobs'> = {
        query: { resource: 'jobs', namespace, labelSelector, fieldSelector },
        isRequired: true,
        filter: (job) => wanted?.has(nameOf(job)) ?? true,
        getEach: names && namespace !== undefined ? (until) => this.#getEach(names, until) : undefined,
        onChange: (job, presence) => {
          this.#unseen.delete(uidOf(job));
          if (presence === 'present' || !isUserSelector || verdictOf(job)) return cache.put('jobs', job, presence);
          this.#confirmGone(job, presence).catch((error: unknown) => this.#context.onFailure(error));
        },
        onAccess: (access) => access === 'readable' && resolve(),
      };
      new Mirror(cluster, options, lifetime.signal).run().catch((error: unknown) => {
        const verb = options.getEach ? 'get' : 'list';
        this.#context.onFailure(explainApiError(error, { verb, resource: 'jobs', namespace }));
      });
    });
  }

  #watchByName(job: Job): void {
    void this.#watch(jobQueryByName(nameOf(job)));
  }

  /** To a watch with a selector, a Job that loses its label looks deleted. */
  async #confirmGone(job: Job, presence: Presence): Promise<void> {
    const { cluster, cache, signal } = this.#context;
    const latest = await this.#gets.run(() => cluster.read(resourceRefOf('jobs', job), signal)).catch(nullIfForbidden);
    if (!latest || uidOf(latest) !== uidOf(job)) return cache.put('jobs', job, presence);
    if (this.#byName.get(nameOf(job))?.signal.aborted !== false) this.#watchByName(job);
    // It may be deleted before the new watch has listed it.
    cache.put('jobs', latest);
    this.#expectFromWatch(latest);
  }

  #expectFromWatch(job: Job): void {
    this.#unseen.add(uidOf(job));
    this.#pollUntilSeen(job).catch(ignoreError(`poll job/${nameOf(job)}`, this.#context.signal));
  }

  async #pollUntilSeen(job: Job): Promise<void> {
    const { cluster, cache, signal } = this.#context;
    const uid = uidOf(job);
    for (;;) {
      await cluster.clock.sleep(UNSEEN_JOB_MS, signal);
      if (!this.#unseen.has(uid)) return;
      const latest = await cluster
        .read(resourceRefOf('jobs', job), signal, 'never')
        .catch((error: unknown) => noteIgnored(`get job/${nameOf(job)}`, error) ?? job);
      if (!this.#unseen.has(uid)) return;
      if (!latest || uidOf(latest) !== uid) return cache.put('jobs', job, 'vanished');
      cache.put('jobs', latest);
    }
  }

  async #getEach(names: readonly string[], signal: AbortSignal): Promise<Job[]> {
    const { cluster, cache, scope } = this.#context;
    const ended = new Map([...cache.jobs.values()].filter(verdictOf).map((job) => [nameOf(job), job]));
    const get = async (name: string): Promise<Job | undefined> =>
      (scope.mayBeReplaced ? undefined : ended.get(name)) ??
      this.#gets.run(() => cluster.read({ resource: 'jobs', namespace: scope.namespace, name }, signal, 'never'));
    return (await Promise.all(names.map(get))).filter((job) => job !== undefined);
  }
}
