import { PARENT } from '../../test/support/parents/scenario.ts';
import type { NamedScenario } from '../../test/support/parents/scenarios.ts';
import { asPatches } from '../../test/support/parents/trace-file.ts';
import type { Json } from '../../test/support/resources.ts';
import type { Stage } from '../../test/support/stage.ts';
import type { Change, Trace } from '../../test/support/traces.ts';
import { until } from '../../test/support/until.ts';

/** Enough to show that the logs of Ray's head and workers are not printed. */
const MAX_RAY_NODE_LINES = 3;

/** Runs a scenario to its end, with no kjob involved. */
export async function runParent(stage: Stage, { resource, addon, prepare, disturb }: NamedScenario): Promise<void> {
  stage.needs(addon);
  await stage.create(resource, await prepare(stage));
  await disturb?.(stage);
  await until(async () => hasEnded(await stage.get(`${resource}/${PARENT}`)), 600);
}

function hasEnded({ status }: Json): boolean {
  const conditions: Json[] = status?.conditions ?? [];
  const states = [status?.jobDeploymentStatus, ...conditions.map((one) => one.status === 'True' && one.type)];
  return states.some((state) => /^(Completed?|Failed)$/.test(state));
}

/** Makes a trace small enough to keep. Of the Job that preempts, only the Job itself is left. */
export function parentTrace(trace: Trace, resource: string): Trace {
  const isKept = ({ kind, object }: Change): boolean => kind === 'jobs' || !/^(job-)?urgent/.test(object.metadata.name);
  const logs = trace.logs
    .filter(({ pod }) => pod.startsWith(PARENT))
    .map((log) => (log.container === 'ray' ? { ...log, lines: log.lines.slice(0, MAX_RAY_NODE_LINES) } : log));
  return { ...trace, resource, changes: asPatches(trace.changes.filter(isKept)), logs };
}
