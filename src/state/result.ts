import type { Pod } from '../objects/kubernetes.ts';
import { RESULT_SIDECAR, type ResultMark } from '../objects/marks.ts';
import { containersOf, indexOf } from '../objects/pod.ts';
import type { PodHistory } from './pod-history.ts';
import type { State } from './report.ts';

/** `isTransient`: a later read may get it whole. */
export type Result =
  { kind: 'whole'; bytes: Buffer } | { kind: 'missing' | 'cut' | 'gone'; problem: string; isTransient?: boolean };

/** The result of one Job, one index of an array or one point of a sweep. */
export type ResultItem = {
  job: string;
  index: number | null;
  params: Record<string, string> | null;
  /** Null for a point that has no Job. */
  state: State | null;
  exitCode: number | null;
  /** Whether it is all of its Job, and no part of an array or a sweep. */
  alone: boolean;
  result: Result;
};

export const UNDECLARED: Result = { kind: 'missing', problem: 'it was submitted without --result' };

/** The kubelet's limits for one termination message, and for all of a pod's together. */
const CONTAINER_LIMIT = 4096;
const POD_LIMIT = 12_288;
const USE_SIDECAR = 'run it again with --result-via sidecar';

/** For each index (null outside an array), the pod whose result counts. A pod that was told to stop may exit 0 too. */
export function succeededPods(pods: readonly PodHistory[]): Map<number | null, Pod> {
  const succeeded = pods.filter(({ pod }) => pod.status?.phase === 'Succeeded');
  const stoppedFirst = succeeded.toSorted(
    (a, b) => Number(a.stoppedAt === undefined) - Number(b.stoppedAt === undefined),
  );
  return new Map(stoppedFirst.map(({ pod }) => [indexOf(pod), pod]));
}

export function resultInMessage(pod: Pod, mark: ResultMark): Result {
  const containers = containersOf(pod);
  const message = containers.find(({ name }) => name === mark.container)?.status.state?.terminated?.message;
  if (!message) {
    const how = mark.container === RESULT_SIDECAR ? 'by this pod' : 'in place';
    return { kind: 'missing', problem: `nothing was written ${how} to ${mark.path}` };
  }
  const bytes = Buffer.from(message);
  if (mayBeCut(bytes.length, containers.length, pod.spec?.ephemeralContainers?.length ?? 0)) {
    return { kind: 'cut', problem: `Kubernetes cut it at ${bytes.length} bytes; ${USE_SIDECAR}` };
  }
  if (message.includes('\ufffd')) return { kind: 'cut', problem: `it is not text, so it was damaged; ${USE_SIDECAR}` };
  return { kind: 'whole', bytes };
}

/**
 * The kubelet cuts silently, so a message of exactly the limit cannot be trusted. Ephemeral containers lower the limit,
 * but some of them may have been added after the message was stored.
 */
function mayBeCut(length: number, containers: number, ephemeral: number): boolean {
  const limitWith = (count: number): number => Math.min(CONTAINER_LIMIT, Math.floor(POD_LIMIT / (containers + count)));
  const lowerLimits = Array.from({ length: ephemeral }, (_, index) => limitWith(index + 1));
  return length >= limitWith(0) || lowerLimits.includes(length);
}
