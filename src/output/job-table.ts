import type { ChalkInstance } from 'chalk';
import { attemptCount } from '../state/attempt-totals.ts';
import { isPlainExit, terminationWordsOf } from '../state/last-words.ts';
import { argumentFor } from '../state/names.ts';
import { DETAILS, type JobReport } from '../state/report.ts';
import { table, type Cell, type TableOptions } from './table.ts';
import {
  durationCell,
  flavorCell,
  gpusCell,
  paramsText,
  podsCell,
  queueCell,
  resultCell,
  timeBetween,
} from './cells.ts';
import { paintState } from './state-colors.ts';
import { formatCores, formatMemory } from './usage-text.ts';

export type JobTableOptions = TableOptions & {
  now: number;
  colors: ChalkInstance;
  wide?: boolean;
  withNamespace?: boolean;
  asSweep?: boolean;
  /** The last log line of failed Jobs, by uid. */
  lastWords?: ReadonlyMap<string, string | undefined>;
};

export function jobTable(reports: readonly JobReport[], options: JobTableOptions): string[] {
  const { now, colors, wide, withNamespace, asSweep } = options;
  const rows = reports.map((report): Record<string, Cell> => ({
    ...(withNamespace && { NAMESPACE: report.namespace }),
    NAME: argumentFor(report),
    ...(asSweep && { PARAMS: paramsText(report.params) }),
    STATE: { text: report.state, paint: paintState(colors, report.state) },
    QUEUE: queueCell(report.queue),
    PODS: podsCell(report),
    AGE: timeBetween(report.createdAt, now),
    DURATION: durationCell(report, now),
    ...(wide && {
      EXIT: String(report.exitCode ?? ''),
      ATTEMPTS: String(attemptCount(report)),
      PRIORITY: report.queue?.priorityClass ?? '',
      USER: report.submittedBy ?? '',
      GPUS: gpusCell(report),
      FLAVOR: flavorCell(report),
      PARAMS: paramsText(report.params),
    }),
    ...(asSweep && {
      CPU: report.usage ? formatCores(report.usage.cpuCores) : '',
      MEMORY: report.usage ? formatMemory(report.usage.memoryBytes) : '',
      RESULT: resultCell(report.result ?? ''),
    }),
    WHY: whyCell(report, options.lastWords?.get(report.uid), options.width !== undefined),
  }));
  return table(asSweep && options.width ? withResultAsWhy(rows) : rows, {
    ...options,
    blank: asSweep ? undefined : '-',
    dropEmpty: asSweep,
  });
}

/** A terminal cuts the cell, so there the program's own words come as early as they can. */
function whyCell(report: JobReport, logWords: string | undefined, isCut: boolean): string {
  if (isCut && isPlainExit(report)) {
    const words = logWords ?? terminationWordsOf(report) ?? (report[DETAILS]?.moreMemoryFlags && 'out of memory?');
    return `exit ${report.exitCode}${words ? `: ${words}` : ''}`;
  }
  return logWords ? `${report.message}: ${logWords}` : report.message;
}

/** For a terminal. Only a point that succeeded has a result, and it has no cause, so the two share the last column. */
export function withResultAsWhy(rows: Record<string, Cell>[]): Record<string, Cell>[] {
  const header = ['RESULT', 'WHY'].filter((name) => rows.some((row) => row[name])).join(' OR ');
  return rows.map(({ RESULT, WHY, ...row }) => ({ ...row, [header]: RESULT || WHY || '' }));
}
