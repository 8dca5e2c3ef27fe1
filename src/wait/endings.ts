import { ContactLost } from '../cluster/errors.ts';
import type { Ending } from '../events/ending.ts';
import { isEnd, type JobReport } from '../state/report.ts';
import { explain, UserError } from '../support/errors.ts';
import { EXIT } from '../support/exit-codes.ts';
import { Interruption } from '../support/host.ts';
import { UnknownOutcome, WaitStopped } from './errors.ts';
import type { GiveUp } from './limits.ts';

export function endingFromReport(report: JobReport): Ending {
  const { reason, message, nextStep, exitCode, exitCodeSource, timeline } = report;
  // Nobody saw a vanished Job being deleted, so the last state observed is the one before.
  const state = reason === 'Vanished' ? (timeline.at(-1)?.state ?? report.state) : report.state;
  return {
    state,
    reason,
    message,
    nextStep,
    exitCode: exitCode ?? EXIT.success,
    exitCodeSource: exitCodeSource ?? 'kjob',
    report,
  };
}

export function endingFromGiveUp(
  { reason, message, exitCode, exitCodeSource = 'kjob' }: GiveUp,
  report: JobReport,
): Ending {
  const status =
    exitCode === EXIT.cannotStart || reason === report.reason
      ? report.message
      : [`still ${report.state}`, report.message].filter(Boolean).join(': ');
  return {
    ...endingFromReport(report),
    reason,
    message: `${message}: ${status}`,
    exitCode,
    exitCodeSource,
    disposition: 'leftInCluster',
  };
}

/** For a Job that could be followed no further. With no report, for one that was never submitted. */
export function endingFromError(error: unknown, report: JobReport | null): Ending {
  const { reason, exitCode } = classify(error, report !== null);
  return {
    state: report?.state ?? null,
    reason,
    message: error instanceof UserError ? error.message : explain(error),
    nextStep: error instanceof UserError ? (error.nextStep ?? null) : null,
    exitCode,
    exitCodeSource: 'kjob',
    report,
    disposition: report && !isEnd(report.state) ? 'leftInCluster' : undefined,
  };
}

/** That of the first Job, in the order given, that did not succeed. Jobs that `--fail-fast` stopped do not count. */
export function exitCodeOf(endings: readonly Ending[]): number {
  const interrupted = endings.find(({ reason }) => reason === 'Interrupted');
  const failed = endings.find(({ exitCode, reason }) => exitCode !== 0 && reason !== 'FailFast');
  const deciding = interrupted ?? failed;
  // A refusal's 125 promises that nothing was submitted.
  if (deciding?.reason === 'Refused' && endings.some(maybeSubmitted)) return EXIT.unknown;
  return deciding?.exitCode ?? EXIT.success;
}

export const maybeSubmitted = ({ state, exitCode }: Ending): boolean => state !== null || exitCode === EXIT.unknown;

function classify(error: unknown, jobExists: boolean): Pick<Ending, 'reason' | 'exitCode'> {
  if (error instanceof Interruption) return { reason: 'Interrupted', exitCode: error.exitCode };
  if (error instanceof WaitStopped) return error.giveUp;
  if (error instanceof UnknownOutcome || (jobExists && error instanceof ContactLost)) {
    return { reason: 'ContactLost', exitCode: EXIT.unknown };
  }
  return jobExists ? { reason: 'Error', exitCode: EXIT.unknown } : { reason: 'Refused', exitCode: EXIT.refused };
}
