import { STATES, type State } from './report.ts';

/** `2 running, 1 failed`. */
export function countsText(jobs: readonly { state: State }[]): string {
  const counts = STATES.map((state) => ({ state, count: jobs.filter((job) => job.state === state).length }));
  return counts
    .filter(({ count }) => count > 0)
    .map(({ state, count }) => `${count} ${state}`)
    .join(', ');
}
