import type { Cluster } from '../cluster/cluster.ts';
import type { Job } from '../objects/kubernetes.ts';
import type { Need } from './needs.ts';
import type { ObjectCache } from './object-cache.ts';

/** Which Jobs a tracker covers. With neither names nor a selector, the whole namespace; with no namespace, all. */
export type JobScope = {
  namespace: string | undefined;
  labelSelector?: string;
  /** The Jobs that matter. They are read one by one where listing is forbidden. */
  names?: readonly string[];
  /** Also covers the Jobs that the selector matches and that are not named. */
  includesUnnamed?: boolean;
  /** The Jobs are yet to be created, so no existing event concerns them. */
  areNew?: boolean;
};

/** The name of the scope's only Job, for which the server can narrow every request. */
export const onlyJobOf = ({ names, includesUnnamed }: JobScope): string | undefined =>
  names?.length === 1 && !includesUnnamed ? names[0] : undefined;

export type FeedContext = {
  cluster: Cluster;
  cache: ObjectCache;
  scope: JobScope;
  signal: AbortSignal;
  /** Called if the Jobs can be followed no further. */
  onFailure(error: unknown): void;
};

/** Fills the cache with what the Jobs need, by watches or by a single read. It decides nothing. */
export type Feed = {
  /** Whether it keeps what it loads up to date. */
  readonly isWatching: boolean;
  /** Loads what does not depend on any one Job. */
  start(): Promise<void>;
  /** Adds a Job that was read or created directly. */
  addJob(job: Job): void;
  /** Resolves once each query has had its first answer. The needs replace those given for this Job before. */
  load(jobUid: string, needs: readonly Need[]): Promise<unknown>;
};

export type FeedClass = new (context: FeedContext) => Feed;
