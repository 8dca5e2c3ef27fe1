import type { JobReport, PodReport } from '../../state/report.ts';
import type { Scrollback } from '../scrollback/scrollback.ts';

/** Stuck pods first and deleted ones last; otherwise by index, newest first. */
export function sortPods(pods: readonly PodReport[]): PodReport[] {
  const rank = ({ stuck, deleted, phase }: PodReport): number =>
    deleted ? 4 : stuck ? 0 : phase === 'Succeeded' ? 3 : phase === 'Failed' ? 2 : 1;
  return pods.toReversed().sort((a, b) => rank(a) - rank(b) || (a.index ?? 0) - (b.index ?? 0));
}

/** The pods that Tab cycles through: those in the table, then those known only from their logs. */
export function podNames(report: JobReport, logs: Scrollback): string[] {
  const inLogs = [...logs.streams.values()].map(({ origin }) => origin.pod);
  return [...new Set([...sortPods(report.pods).map(({ name }) => name), ...inLogs])];
}
