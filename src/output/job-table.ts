import type { ChalkInstance } from 'chalk';
import { attemptCount } from '../state/attempt-totals.ts';
import type { JobReport } from '../state/report.ts';
import { table, type Cell, type TableOptions } from './table.ts';
import { durationCell, paramsText, podsCell, queueCell, timeBetween } from './cells.ts';
import { paintState } from './state-colors.ts';

export type JobTableOptions = TableOptions & {
  now: number;
  colors: ChalkInstance;
  wide?: boolean;
  withNamespace?: boolean;
  asSweep?: boolean;
};

export function jobTable(reports: readonly JobReport[], options: JobTableOptions): string[] {
  const { now, colors, wide, withNamespace, asSweep } = options;
  const rows = reports.map((report): Record<string, Cell> => ({
    ...(withNamespace && { NAMESPACE: report.namespace }),
    NAME: report.name,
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
      PARAMS: paramsText(report.params),
    }),
    ...(asSweep && { RESULT: report.result?.trim().slice(0, 48) ?? '' }),
    WHY: report.message,
  }));
  return table(rows, { ...options, blank: asSweep ? undefined : '-', dropEmpty: asSweep });
}
