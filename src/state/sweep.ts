import { isEnd, STATES, type JobReport, type State } from './report.ts';

export type SweepReport = Pick<JobReport, 'name' | 'namespace' | 'state' | 'message' | 'exitCode'> & {
  /** How many points it has, of which some may not be submitted yet, or deleted. */
  size: number;
  items: JobReport[];
};

/** No run makes more, but anyone who may patch a Job can write a larger size. */
export const MOST_POINTS = 10_000;

/** While any point goes on, the sweep is in the first of these states that a point is in. */
const GOING: State[] = ['running', 'starting', 'queued', 'stuck', 'suspended'];

export function sweepReportOf(name: string, points: JobReport[]): SweepReport {
  const size = Math.max(points.length, points[0]?.sweep?.size ?? 0);
  const absent = size - points.length;
  const unsuccessful = points.find(({ state }) => isEnd(state) && state !== 'succeeded');
  const going = GOING.find((state) => points.some((point) => point.state === state));
  const state = going ?? unsuccessful?.state ?? (absent > 0 ? 'queued' : 'succeeded');
  const message = [countsText(points), absent > 0 && `${absent} not submitted or deleted`].filter(Boolean).join(', ');
  const exitCode = isEnd(state) ? (unsuccessful?.exitCode ?? 0) : null;
  return { name, namespace: points[0]?.namespace ?? '', state, message, exitCode, size, items: points };
}

/**
 * The points of a sweep that have no Job. After --only-failed the points keep the array's indexes, so the absent ones
 * can be counted but not named, and go by the sweep's name.
 */
export function absentPoints(
  sweep: string,
  present: readonly { index: number; size: number }[],
): { job: string; index: number | null }[] {
  const size = Math.min(present[0]?.size ?? 0, MOST_POINTS);
  const indexes = new Set(present.map(({ index }) => index));
  if (present.some(({ index }) => index >= size))
    return Array.from({ length: size - indexes.size }, () => ({ job: sweep, index: null }));
  const all = Array.from({ length: size }, (_, index) => ({ job: `${sweep}-${index}`, index }));
  return all.filter(({ index }) => !indexes.has(index));
}

/** `2 running, 1 failed`. */
export function countsText(jobs: readonly { state: State }[]): string {
  const counts = STATES.map((state) => ({ state, count: jobs.filter((job) => job.state === state).length }));
  return counts
    .filter(({ count }) => count > 0)
    .map(({ state, count }) => `${count} ${state}`)
    .join(', ');
}
