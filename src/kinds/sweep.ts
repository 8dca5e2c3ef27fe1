import { pointOf, verdictOf } from '../objects/job.ts';
import type { Job } from '../objects/kubernetes.ts';
import { MARK } from '../objects/marks.ts';
import { countsText } from '../state/counts.ts';
import { isEnd, type JobReport, type State } from '../state/report.ts';
import type { GroupReport } from '../state/group-report.ts';
import { ignoreError } from '../support/debug.ts';
import type { JobReader, Kind, MissingJob } from './kind.ts';

/** kjob submits no more, but anyone who may patch a Job can write a larger size. */
const MAX_POINTS = 10_000;
const MAX_LABEL_VALUE_LENGTH = 63;
/** While any point is unfinished, the sweep is in the first of these states that a point is in. */
const UNFINISHED_STATES: State[] = ['running', 'starting', 'queued', 'stuck', 'suspended'];

/** Jobs named `NAME-0`, `NAME-1`, … that share a label. Each of these points is queued and suspended on its own. */
export const sweepKind = {
  noun: 'sweep',
  findJobs: findPoints,
  nameFor: sweepNameOf,
  jobSelector: (name) => `${MARK.sweep}=${name}`,
  missingJobs: missingPoints,
  combineReports,
  jobsToSuspend: (jobs) => jobs.filter((job) => !verdictOf(job)),
} satisfies Kind;

export const pointIndexOf = (job: Job): number => pointOf(job)?.index ?? 0;

function sweepNameOf(job: Job): string | undefined {
  return job.metadata?.labels?.[MARK.sweep] || undefined;
}

async function findPoints(name: string, reader: JobReader): Promise<Job[]> {
  if (name.length > MAX_LABEL_VALUE_LENGTH) return [];
  const listed = await reader.list(sweepKind.jobSelector(name));
  if (listed) return listed.sort((a, b) => pointIndexOf(a) - pointIndexOf(b));
  // Without permission to list, the first point says how many there are.
  const first = await reader.get(`${name}-0`).catch(ignoreError(`get job/${name}-0`));
  const size = first && sweepNameOf(first) === name ? Math.min(pointOf(first)?.size ?? 0, MAX_POINTS) : 0;
  const points = await Promise.all(Array.from({ length: size }, (_, index) => reader.get(`${name}-${index}`)));
  return points.filter((job) => job !== undefined);
}

function missingPoints(name: string, jobs: readonly Job[]): MissingJob[] {
  const points = jobs.flatMap((job) => (sweepNameOf(job) === name && pointOf(job)) || []);
  const size = Math.min(points[0]?.size ?? 0, MAX_POINTS);
  const indexes = new Set(points.map(({ index }) => index));
  // After --only-failed the points keep the array's indexes, so the missing ones can be counted but not named.
  if (points.some(({ index }) => index >= size)) {
    return Array.from({ length: size - indexes.size }, () => ({ name, index: null }));
  }
  const all = Array.from({ length: size }, (_, index) => ({ name: `${name}-${index}`, index }));
  return all.filter(({ index }) => !indexes.has(index));
}

function combineReports(name: string, points: JobReport[]): GroupReport {
  const size = Math.max(points.length, points[0]?.sweep?.size ?? 0);
  const missing = size - points.length;
  const unsuccessful = points.find(({ state }) => isEnd(state) && state !== 'succeeded');
  const unfinished = UNFINISHED_STATES.find((state) => points.some((point) => point.state === state));
  const state = unfinished ?? unsuccessful?.state ?? (missing > 0 ? 'queued' : 'succeeded');
  const message = [countsText(points), missing > 0 && `${missing} not submitted or deleted`].filter(Boolean).join(', ');
  const exitCode = isEnd(state) ? (unsuccessful?.exitCode ?? 0) : null;
  return { name, namespace: points[0]?.namespace ?? '', state, message, exitCode, size, items: points };
}
