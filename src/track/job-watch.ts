import { resourceRefOf } from '../cluster/cluster.ts';
import { explainApiError } from '../cluster/errors.ts';
import { Mirror, type MirrorOptions } from '../cluster/mirror.ts';
import { verdictOf } from '../objects/job.ts';
import { nameOf, uidOf, type Job } from '../objects/kubernetes.ts';
import { ignoreError, noteIgnored } from '../support/debug.ts';
import { Semaphore } from '../support/semaphore.ts';
import { onlyJobOf, type FeedContext } from './feed.ts';

/** A Job that the watch has not shown after this long is read directly. */
const UNSEEN_JOB_MS = 10_000;
const MAX_PARALLEL_GETS = 8;

/** Keeps the scope's Jobs in the cache. It is the one watch that kjob cannot do without. */
export class JobWatch {
  readonly #context: FeedContext;
  readonly #unseen = new Set<string>();

  constructor(context: FeedContext) {
    this.#context = context;
  }

  /** Resolves once the Jobs are listed. */
  start(): Promise<void> {
    const { cluster, cache, scope, signal } = this.#context;
    const { namespace, labelSelector, names, includesUnnamed } = scope;
    const wanted = names && !includesUnnamed ? new Set(names) : undefined;
    const onlyJob = onlyJobOf(scope);
    return new Promise((resolve, reject) => {
      const options: MirrorOptions<'jobs'> = {
        query: { resource: 'jobs', namespace, labelSelector, fieldSelector: onlyJob && `metadata.name=${onlyJob}` },
        isRequired: true,
        filter: (job) => wanted?.has(nameOf(job)) ?? true,
        getEach: names && namespace !== undefined ? (until) => this.#getEach(names, until) : undefined,
        onChange: (job, presence) => {
          this.#unseen.delete(uidOf(job));
          cache.put('jobs', job, presence);
        },
        onAccess: (access) => access === 'readable' && resolve(),
      };
      new Mirror(cluster, options, signal).run().catch((error: unknown) => {
        const explained = explainApiError(error, {
          verb: options.getEach ? 'get' : 'list',
          resource: 'jobs',
          namespace,
        });
        reject(explained as Error);
        this.#context.onFailure(explained);
      });
    });
  }

  /** A Job that is deleted between two lists is in neither, so the watch alone would never report it gone. */
  add(job: Job): void {
    const { cache, signal } = this.#context;
    const isUnseen = !cache.jobs.has(uidOf(job));
    cache.put('jobs', job);
    if (!isUnseen) return;
    this.#unseen.add(uidOf(job));
    this.#pollUntilSeen(job).catch(ignoreError(`poll job/${nameOf(job)}`, signal));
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
    const gets = new Semaphore(MAX_PARALLEL_GETS);
    const ended = new Map([...cache.jobs.values()].filter(verdictOf).map((job) => [nameOf(job), job]));
    const get = async (name: string): Promise<Job | undefined> =>
      ended.get(name) ??
      gets.run(() => cluster.read({ resource: 'jobs', namespace: scope.namespace, name }, signal, 'never'));
    return (await Promise.all(names.map(get))).filter((job) => job !== undefined);
  }
}
