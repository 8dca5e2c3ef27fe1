import { effectiveParallelism } from '../objects/job.ts';
import { RESULT_SIDECAR } from '../objects/marks.ts';
import type { LogOrigin } from '../events/events.ts';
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

export type Setting = { concurrent: boolean; attempt: number };

export function isChosen(origin: LogOrigin, options: LogSelection): boolean {
  return (['container', 'index', 'pod'] as const).every((key) => (options[key] ?? origin[key]) === origin[key]);
}

/** How a log stands among the others of its Job. */
export function settingOf({ job, report }: TrackedJob, origin: LogOrigin, options: LogSelection): Setting {
  const attempts = report.pods.filter(({ index }) => index === origin.index);
  const place = attempts.findIndex(({ name }) => name === origin.pod);
  const names =
    attempts[place]?.containers.filter(({ role }) => role !== 'init') ?? job.spec?.template?.spec?.containers ?? [];
  const hasOtherPods = options.pod === undefined && options.index === undefined && effectiveParallelism(job) > 1;
  const hasOtherContainers =
    options.container === undefined && names.filter(({ name }) => name !== RESULT_SIDECAR).length > 1;
  // Pods that run side by side without an index are no attempts at one thing.
  const attempt = origin.index === null && effectiveParallelism(job) > 1 ? 0 : Math.max(1, place + 1);
  return { concurrent: hasOtherPods || hasOtherContainers, attempt };
}
