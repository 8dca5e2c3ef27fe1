import type { Commit } from '../objects/marks.ts';
import type { IndexRange } from '../support/index-ranges.ts';
import type { Reason } from './reason.ts';
import type { Usage } from './usage.ts';

export const STATES = [
  'queued',
  'suspended',
  'starting',
  'running',
  'stuck',
  'succeeded',
  'failed',
  'deleted',
] as const;
export type State = (typeof STATES)[number];

export const isEnd = (state: State): boolean => state === 'succeeded' || state === 'failed' || state === 'deleted';

/**
 * Everything known about one Job. `status -o json` prints it as it is, so fields may be added but never changed. Times
 * are RFC 3339, unknown values are null, and text from the cluster may still contain control characters.
 */
export type JobReport = {
  name: string;
  namespace: string;
  uid: string;
  /** `Job`, or that of a parent, such as `JobSet`. */
  kind: string;
  /** Its controller, or else its first owner. */
  owner: { kind: string; name: string } | null;
  state: State;
  reason: Reason;
  /** Why it is in that state, without the state's name. Empty where there is nothing to add. */
  message: string;
  nextStep: string | null;
  exitCode: number | null;
  exitCodeSource: 'container' | 'kjob' | null;
  /** The container whose exit failed the Job. */
  culprit: { pod: string; container: string } | null;
  createdAt: string | null;
  /** When it was first admitted or unsuspended. */
  startedAt: string | null;
  finishedAt: string | null;
  /** Known only for a Job that kjob submitted. */
  submittedBy: string | null;
  /** The main container's. */
  image: string | null;
  /** The main container's `command` and then its `args`, with credentials hidden. Empty where the image's own runs. */
  command: string[];
  requests: PodRequests;
  /** Summed over the running pods. Only `status` reads it. */
  usage: Usage | null;
  /** The commit that `--code` was at, and whether the files that it sent differed from it. */
  commit: Commit | null;
  /** The sweep that it is a point of. */
  sweep: { name: string; index: number; size: number } | null;
  params: Record<string, string> | null;
  /** The result as text, if it fit in a termination message. */
  result: string | null;
  counts: PodCounts;
  failedIndexes: number[];
  /** For an Indexed Job, every index in exactly one group. */
  indexes: IndexGroup[];
  attempts: Attempt[];
  /** Only for a parent: how often it has started again after a failure. */
  restarts?: number;
  /** Oldest first, each span ending where the next begins. */
  timeline: TimelineSpan[];
  queue: QueueReport | null;
  /** Oldest first. */
  pods: PodReport[];
  /** The latest events of the Job, its pods and its Workload, oldest first. */
  events: EventReport[];
  [DETAILS]?: StatusDetails;
};

/** The key of a report's `StatusDetails`. It is a symbol, so JSON output leaves them out. */
export const DETAILS = Symbol('details');

/** The facts behind a report's `message`, so that no caller has to parse it. Add a field for each new one. */
export type StatusDetails = {
  /** For a Job that Kueue evicted and requeued. `waitingFor` is empty until Kueue says why it is pending. */
  eviction?: { summary: string; waitingFor: string };
  /** Another controller, such as MultiKueue, runs the pods outside this cluster. */
  runsElsewhere?: boolean;
  /** What the Job would exit with, where a failed index keeps Kueue from letting it end. */
  failedIndexExit?: { code: number; source: 'container' | 'kjob' };
  /** A pod waits for a PersistentVolumeClaim to be bound. */
  hasUnboundClaims?: boolean;
  /** The latest pods that ended in a way that no state of the Job shows, oldest first. */
  stoppedPods?: { name: string; message: string }[];
  /** The restarts of a parent whose cause was seen, counting from 1. */
  restartCauses?: { restart: number; message: string }[];
  /** What all of a parent's pods request together. Its `requests` are the largest of any one pod. */
  totalRequests?: PodRequests;
  /** How many of a parent's earlier attempts have left no pod. */
  unseenRestarts?: number;
  /** Whether `run --only-failed` would accept this Job. */
  canRerunFailedIndexes?: boolean;
  /** The flags of `run` that give more memory to a container that ran out of it. */
  moreMemoryFlags?: string;
};

/** What one pod requests, for its containers and native sidecars together. Null where it requests none. */
export type PodRequests = { cpuCores: number | null; memoryBytes: number | null; gpus: number };

export type PodCounts = {
  /** How many pods can run at once. */
  parallelism: number;
  completions: number | null;
  running: number;
  succeeded: number;
  failed: number;
};

export type IndexGroup = {
  outcome: 'succeeded' | 'failed' | 'running' | 'stuck' | 'pending';
  cause: string | null;
  count: number;
  /** Inclusive, in order. */
  ranges: IndexRange[];
};

/** One period in which the Job was not suspended. An eviction, a suspension, a restart or the Job's end closes it. */
export type Attempt = {
  startedAt: string | null;
  endedAt: string | null;
  reason: Reason | null;
  preemptedBy: string | null;
};

export type TimelineSpan = { state: State; reason: Reason; from: string; to: string | null };

export type QueueReport = {
  name: string;
  clusterQueue: string | null;
  /** Its position in the LocalQueue, counted from 1. */
  position: number | null;
  evictions: number;
  evictionReasons: { reason: string; count: number }[];
  /** How long it was admitted before its evictions, by Kueue's count. */
  pastRunSeconds: number;
  workload: string | null;
  admitted: boolean;
  /** Fewer than `requestedPods` under partial admission. */
  admittedPods: number | null;
  requestedPods: number | null;
  flavors: string[];
  priorityClass: string | null;
  checks: { name: string; state: string; message: string | null }[];
  /** The MultiKueue cluster that runs the pods. */
  cluster: string | null;
  /** The LocalQueue's own counts. */
  admittedWorkloads: number | null;
  pendingWorkloads: number | null;
};

export type PodReport = {
  name: string;
  phase: string | null;
  index: number | null;
  /** Only for a pod of a parent's Job. */
  group?: string;
  node: string | null;
  createdAt: string | null;
  /** Terminating, or already deleted. */
  deleted: boolean;
  stuck: boolean;
  /** Why it waits, or why it failed. */
  message: string | null;
  usage: Usage | null;
  containers: ContainerReport[];
};

export type ContainerReport = {
  name: string;
  role: 'init' | 'sidecar' | 'main';
  state: 'waiting' | 'running' | 'terminated' | null;
  reason: string | null;
  exitCode: number | null;
  restarts: number;
  /** Its termination message, unless that is its result. */
  message: string | null;
};

export type EventReport = {
  time: string | null;
  type: 'Normal' | 'Warning';
  /** `job/NAME`, `pod/NAME` or `workload/NAME`. */
  object: string;
  reason: string;
  message: string;
  count: number;
};
