import type { ChalkInstance } from 'chalk';
import type { EndEvent } from '../events/events.ts';
import type { Ending } from '../events/ending.ts';
import { withNextStep } from '../support/errors.ts';
import { counted } from '../support/text.ts';
import { table } from './table.ts';
import { paramsText, resultCell, timeBetween } from './cells.ts';
import { withResultAsWhy } from './job-table.ts';
import { paintState } from './state-colors.ts';
import { formatMemory, usageText } from './usage-text.ts';

const MAX_ROWS_WITH_SUCCESSES = 200;

/** Whether kjob stopped waiting because the Job ended, and not for a timeout or an interrupt. */
const endedWithJob = ({ report, reason }: Ending): boolean =>
  report !== null && report.finishedAt !== null && report.reason === reason;

export function endingText(ending: Ending): string {
  const { state, message, nextStep, report, exitCode, highestUsage } = ending;
  const seen =
    report && highestUsage
      ? `; highest seen${report.counts.parallelism > 1 ? ' in one pod' : ''}: ${usageText(highestUsage, report.requests)}`
      : '';
  if (ending.reason === 'MainExited') return withNextStep(`${state}: ${message}${seen}`, nextStep);
  if (!report || !endedWithJob(ending) || state !== report.state) {
    return exitCode === 0 ? (state ?? '') : withNextStep(message, nextStep);
  }
  const took = timeBetween(report.createdAt, report.finishedAt);
  return withNextStep(`${state}${took && ` after ${took}`}${message && `: ${message}`}${seen}`, nextStep);
}

/** One row for each Job, with the parameters and results of a sweep. */
export function summaryTable(ends: readonly EndEvent[], colors: ChalkInstance, width?: number): string[] {
  const isLong = ends.length > MAX_ROWS_WITH_SUCCESSES;
  const rows = ends
    .filter(({ ending }) => !isLong || ending.exitCode !== 0)
    .map(({ job, ending, params }) => {
      const { report, state, exitCode, results } = ending;
      const [only, another] = results ?? [];
      const result =
        only?.result.kind === 'whole' && !another ? only.result.bytes.toString('utf8', 0, 1000).trim() : '';
      return {
        NAME: job.name,
        PARAMS: paramsText(params ?? report?.params),
        STATE: { text: state ?? 'not submitted', paint: paintState(colors, state) },
        EXIT: String(exitCode),
        DURATION: timeBetween(report?.startedAt, report?.finishedAt),
        'MEMORY SEEN': ending.highestUsage ? formatMemory(ending.highestUsage.memoryBytes) : '',
        RESULT: resultCell(result),
        WHY: exitCode === 0 ? '' : (ending.lastWords ?? ending.message),
      };
    });
  const succeeded = ends.filter(({ ending }) => ending.state === 'succeeded').length;
  const total = `${succeeded} of ${counted(ends.length, 'Job')} succeeded`;
  return [...(rows.length > 0 ? table(width ? withResultAsWhy(rows) : rows, { dropEmpty: true, width }) : []), total];
}
