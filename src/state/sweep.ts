import { isEnd, STATES, type JobReport, type State } from './report.ts';

export type SweepReport = Pick<JobReport, 'name' | 'namespace' | 'state' | 'message' | 'exitCode'> & {
  /** How many points it has, of which some may not be submitted yet, or deleted. */
  size: number;
  items: JobReport[];
};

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

/** `2 running, 1 failed`. */
export function countsText(jobs: readonly { state: State }[]): string {
  const counts = STATES.map((state) => ({ state, count: jobs.filter((job) => job.state === state).length }));
  return counts
    .filter(({ count }) => count > 0)
    .map(({ state, count }) => `${count} ${state}`)
    .join(', ');
}
