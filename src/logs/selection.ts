import type { LogOrigin } from '../events/events.ts';
import { CODE_CONTAINER, RESULT_SIDECAR } from '../objects/marks.ts';
import type { TrackedJob } from '../track/tracked-job.ts';

export type LogSelection = {
  follow: boolean;
  container?: string;
  index?: number;
  pod?: string;
  failedOnly?: boolean;
  sinceTime?: string;
  tailLines?: number;
  logDir?: string;
  /** Nothing is printed before this resolves. */
  after?: Promise<unknown>;
};

/** The fields of a `logStart` event. */
export type LogHeading = { concurrent: boolean; attempt: number };

export function isSelected(origin: LogOrigin, selection: LogSelection): boolean {
  if (origin.container === CODE_CONTAINER && selection.container !== CODE_CONTAINER) return false;
  return (['container', 'index', 'pod'] as const).every((key) => (selection[key] ?? origin[key]) === origin[key]);
}

export function headingOf({ job, report }: TrackedJob, origin: LogOrigin, selection: LogSelection): LogHeading {
  const attempts = report.pods.filter(({ index }) => index === origin.index);
  const position = attempts.findIndex(({ name }) => name === origin.pod);
  const containers =
    attempts[position]?.containers.filter(({ role }) => role !== 'init') ?? job.spec?.template?.spec?.containers ?? [];
  const isParallel =
    report.counts.parallelism > 1 && !(selection.container && selection.container === job.parent?.logContainer);
  const hasOtherPods = selection.pod === undefined && selection.index === undefined && isParallel;
  const hasOtherContainers =
    selection.container === undefined && containers.filter(({ name }) => name !== RESULT_SIDECAR).length > 1;
  // Parallel pods without an index are not retries of each other, and nor are those of a parent's groups.
  const attempt = job.parent || (origin.index === null && isParallel) ? 0 : Math.max(1, position + 1);
  return { concurrent: hasOtherPods || hasOtherContainers, attempt };
}
