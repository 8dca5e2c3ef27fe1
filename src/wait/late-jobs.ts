import { pointIndexOf } from '../kinds/sweep.ts';
import type { MissingJob } from '../kinds/kind.ts';
import { timeOf, type Job } from '../objects/kubernetes.ts';
import { verdictOf } from '../objects/job.ts';

/** A `run --max-active` submits its next Job once one has ended, but may first have logs to print or an outage to sit out. */
const NEXT_JOB_MS = 60_000;
/** It submits in order, so an earlier Job that is missing was deleted or refused. Only a `--reattach` would add it. */
const EARLIER_JOB_MS = 10_000;

/** `until` is on the cluster's clock, and `limitMs` after the last sign of work. */
export type LateJobsLimit = { until: number; limitMs: number };

/**
 * How long a submitter may still add the missing Jobs, going by when it last created one or had a slot freed.
 * `lastEndAt` covers the ends that leave no condition, such as a deletion.
 */
export function lateJobsLimit(
  jobs: readonly Job[],
  missing: readonly MissingJob[],
  lastEndAt: number,
  now: number,
): LateJobsLimit {
  const createdAt = (job: Job): number => timeOf(job.metadata?.creationTimestamp) ?? 0;
  const newest = jobs.toSorted((a, b) => createdAt(a) - createdAt(b) || pointIndexOf(a) - pointIndexOf(b)).at(-1) ?? {};
  const isUnderWay = missing.some(({ index }) => index === null || index > pointIndexOf(newest));
  const isSlotTaken = isUnderWay && jobs.some((job) => !verdictOf(job) && job.status?.active);
  const limitMs = isUnderWay ? NEXT_JOB_MS : EARLIER_JOB_MS;
  const lastSignAt = jobs.reduce(
    (latest, job) => Math.max(latest, createdAt(job), timeOf(verdictOf(job)?.lastTransitionTime) ?? 0),
    isSlotTaken ? now : lastEndAt,
  );
  return { until: lastSignAt + limitMs, limitMs };
}
