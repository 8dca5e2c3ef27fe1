import type { Cluster } from '../cluster/cluster.ts';
import type { ParentKind } from '../kinds/parent-kind.ts';
import type { Job } from '../objects/kubernetes.ts';
import type { ObjectCache } from './object-cache.ts';
import type { Need, Query } from './queries.ts';
import type { JobScope } from './scope.ts';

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
  start(queries: readonly Query[]): Promise<void>;
  /** Adds to the scope's `kinds`. */
  addKinds(kinds: readonly ParentKind[]): Promise<void>;
  /** Adds a Job that was read or created directly. */
  addJob(job: Job): void;
  /** Stops loading what only this Job needed. */
  removeJob(job: Job): void;
  /** Resolves once each query has had its first answer. The needs replace those given for this Job before. */
  load(jobUid: string, needs: readonly Need[]): Promise<unknown>;
};

export type FeedClass = new (context: FeedContext) => Feed;
