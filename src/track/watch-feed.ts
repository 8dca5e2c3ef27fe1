import { Mirror, type MirrorOptions } from '../cluster/mirror.ts';
import type { Job, KubeEvent } from '../objects/kubernetes.ts';
import { untilAborted } from '../support/abort.ts';
import { ignoreError } from '../support/debug.ts';
import { memoize } from '../support/memoize.ts';
import { onlyJobOf, type Feed, type FeedContext } from './feed.ts';
import { JobWatch } from './job-watch.ts';
import { CLAIM_EVENTS, query, queryKey, type Need, type Query } from './needs.ts';
import { PositionPoller } from './position-poller.ts';
import { lookUpJobName } from './queue-lookups.ts';

/** An optional resource delays a Job's first report by no more than this. */
const FIRST_LIST_TIMEOUT_MS = 4000;
/** The generated names of a Job's pods and Workloads keep at least this much of the Job's. */
const NAME_PREFIX_LENGTH = 40;

/** Keeps each need up to date with one watch, however many Jobs share it. */
export class WatchFeed implements Feed {
  readonly isWatching = true;
  readonly #context: FeedContext;
  readonly #jobs: JobWatch;
  readonly #positions: PositionPoller;
  readonly #firstAnswers = new Map<string, Promise<void>>();

  constructor(context: FeedContext) {
    this.#context = context;
    this.#jobs = new JobWatch(context);
    this.#positions = new PositionPoller(context);
  }

  /** For new Jobs the watch of events skips those that exist, so it must start before the Jobs do. */
  async start(): Promise<void> {
    const { scope, signal } = this.#context;
    await untilAborted(Promise.all([this.#jobs.start(), scope.areNew && this.#watch(query('events'))]), signal);
  }

  addJob(job: Job): void {
    this.#jobs.add(job);
  }

  load(jobUid: string, needs: readonly Need[]): Promise<unknown> {
    const position = needs.find((need) => need.type === 'position');
    this.#positions.update(jobUid, position);
    for (const need of needs) {
      if (need.type === 'jobName') void memoize(this.#firstAnswers, need.uid, () => lookUpJobName(this.#context, need));
    }
    return Promise.all(needs.filter((need) => need.type === 'query').map((need) => this.#watch(need)));
  }

  #watch(need: Query): Promise<void> {
    const { cluster, signal } = this.#context;
    return memoize(this.#firstAnswers, queryKey(need), () =>
      cluster.clock
        .waitAtMost(FIRST_LIST_TIMEOUT_MS, untilAborted(this.#startMirror(need), signal))
        .catch(ignoreError(`list ${need.resource}`, signal)),
    );
  }

  /** Resolves once the first list has been answered, whether with objects or with a refusal. */
  #startMirror({ resource, labelSelector, fieldSelector }: Query): Promise<void> {
    const { cluster, cache, scope, signal } = this.#context;
    const isEvents = resource === 'events' && fieldSelector !== CLAIM_EVENTS.fieldSelector;
    return new Promise((resolve) => {
      const options: MirrorOptions<Query['resource']> = {
        query: { resource, namespace: scope.namespace, labelSelector, fieldSelector },
        skipsExisting: isEvents && scope.areNew,
        filter: isEvents ? (event) => mayConcernJob(event, onlyJobOf(scope)) : undefined,
        onChange: (object, presence) => cache.put(resource, object, presence),
        onAccess: (access) => {
          cache.setAccess(resource, access);
          resolve();
        },
      };
      void new Mirror(cluster, options, signal).run();
    });
  }
}

/** With no name, any Job. */
function mayConcernJob({ involvedObject: { kind = '', name = '' } = {} }: KubeEvent, jobName = ''): boolean {
  return ['Job', 'Pod', 'Workload'].includes(kind) && name.includes(jobName.slice(0, NAME_PREFIX_LENGTH));
}
