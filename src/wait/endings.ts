import { ContactLost } from '../cluster/errors.ts';
import type { GiveUp } from '../state/limits.ts';
import { isEnd, type JobReport } from '../state/report.ts';
import { explain, UserError } from '../support/errors.ts';
import { EXIT } from '../support/exit-codes.ts';
import { Interruption } from '../support/host.ts';
import type { Ending } from '../events/ending.ts';
import { Impatience } from './outcome.ts';

export const FAIL_FAST = 'FailFast';

/** A create failed in a way that leaves open whether the Job exists. */
export class UnknownOutcome extends UserError {
  override readonly name = 'UnknownOutcome';
}

export function endingOf(report: JobReport): Ending {
  const { reason, message, nextStep, exitCode, exitCodeSource, timeline } = report;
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

export function endingByGivingUp({ reason, what, exitCode }: GiveUp, report: JobReport): Ending {
  const standing =
    exitCode === EXIT.cannotStart
      ? report.message
      : [`still ${report.state}`, report.message].filter(Boolean).join(': ');
  return {
    ...endingOf(report),
    reason,
    message: `${what}: ${standing}`,
    exitCode,
    exitCodeSource: 'kjob',
    disposition: 'leftInCluster',
  };
}

/** For a Job that could be followed no further. With no report, for one that was never submitted. */
export function endingByError(error: unknown, report: JobReport | null): Ending {
  const nextStep = error instanceof UserError ? (error.nextStep ?? null) : null;
  const message = error instanceof UserError ? error.message : explain(error);
  const ending = (reason: Ending['reason'], exitCode: number): Ending => ({
    state: report?.state ?? null,
    reason,
    message,
    nextStep,
    exitCode,
    exitCodeSource: 'kjob',
    report,
    disposition: report && !isEnd(report.state) ? 'leftInCluster' : undefined,
  });
  if (error instanceof Interruption) return ending('Interrupted', error.exitCode);
  if (error instanceof Impatience) return ending(error.reason, error.exitCode);
  if (error instanceof UnknownOutcome || (report && error instanceof ContactLost))
    return ending('ContactLost', EXIT.unknown);
  return report ? ending('Error', EXIT.unknown) : ending('Refused', EXIT.refused);
}

/** That of the first Job, in the order given, that did not succeed. One that `--fail-fast` cut short had no chance to. */
export function exitCodeOf(endings: readonly Ending[]): number {
  const interruption = endings.find(({ reason }) => reason === 'Interrupted');
  return (
    (interruption ?? endings.find(({ exitCode, reason }) => exitCode !== 0 && reason !== FAIL_FAST))?.exitCode ??
    EXIT.success
  );
}
