import { readFileSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { ROOT } from '../../build/paths.ts';
import type { Json } from './resources.ts';

export const TRACES = join(ROOT, 'test/traces');
export const TRACED_KINDS = ['jobs', 'pods', 'events', 'workloads'] as const;
export const TRACE_NAMESPACE = 'ml';

/** `at` counts milliseconds from the start of the trace. */
export type Change = {
  at: number;
  /** One of `TRACED_KINDS`, or a parent's resource. */
  kind: string;
  type: 'ADDED' | 'MODIFIED' | 'DELETED';
  object: Json;
};

/** One container's run. Each line is as the kubelet served it: a timestamp, a space and the text. */
export type TracedLog = { pod: string; container: string; restart: number; lines: string[] };

/** All that happened in a namespace of a real cluster. `job` names the Job that it is about; there may be others. */
export type Trace = {
  job: string;
  /** Where `job` is no batch Job: its resource. */
  resource?: string;
  startedAt: string;
  localQueues: Json[];
  changes: Change[];
  logs: TracedLog[];
};

/** The traces of batch Jobs. Those of other kinds are in the folder `parents`. */
export const traceNames = (): string[] =>
  readdirSync(TRACES).flatMap((file) => (file.endsWith('.json') ? basename(file, '.json') : []));

export const readTrace = (name: string): Trace => JSON.parse(readFileSync(join(TRACES, `${name}.json`), 'utf8'));

/** The containers' runs that a pod's status shows to have begun. */
export function containerRuns(
  pod: Json,
): { container: string; restart: number; hasEnded: boolean; isPrevious: boolean }[] {
  const statuses = [...(pod.status?.initContainerStatuses ?? []), ...(pod.status?.containerStatuses ?? [])];
  return statuses.flatMap(({ name: container, restartCount = 0, state, lastState }) => {
    const isCurrent = Boolean(state?.running ?? state?.terminated);
    // While a container waits to restart, its count is still that of the run which ended.
    const previous = { container, restart: restartCount - Number(isCurrent), hasEnded: true, isPrevious: true };
    const current = { container, restart: restartCount, hasEnded: Boolean(state?.terminated), isPrevious: false };
    return [...(lastState?.terminated && previous.restart >= 0 ? [previous] : []), ...(isCurrent ? [current] : [])];
  });
}
