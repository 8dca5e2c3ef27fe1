import { STOP_CODES } from '../objects/pod.ts';
import { excerpt, printable } from '../support/text.ts';
import type { JobReport } from './report.ts';

/** Whether the cluster knows no more of the failure than an exit code. */
export const isPlainExit = ({ state, reason, culprit }: JobReport): boolean =>
  state === 'failed' && reason === 'Error' && culprit !== null;

/** The last line of a program that was killed says nothing of the cause. */
export function needsLastWords(report: JobReport): boolean {
  return isPlainExit(report) && !STOP_CODES.includes(report.exitCode ?? 0) && !terminationWordsOf(report);
}

/** The last line that says something. Some programs end with an empty line, or torchrun with a rule. */
export function lastWordsIn(lines: readonly string[]): string | undefined {
  const line = lines.map(printable).findLast((text) => /[^\s!-/:-@[-`{-~\u2500-\u257f]/.test(text));
  return line && excerpt(line);
}

/** The end of what the failed container wrote to its termination message, which the report's `message` has too. */
export function terminationWordsOf(report: JobReport): string | undefined {
  if (!isPlainExit(report)) return undefined;
  const { pods, culprit } = report;
  const container = pods
    .find(({ name }) => name === culprit?.pod)
    ?.containers.find(({ name }) => name === culprit?.container);
  return lastWordsIn(container?.message?.split('\n') ?? []);
}

/** The container whose log explains a failure: the culprit, or one that has failed and is yet to be retried. */
export function failedContainerOf({ state, culprit, pods }: JobReport): JobReport['culprit'] {
  const pod = pods.at(-1);
  if (culprit || !pod || pod.deleted || state === 'succeeded') return culprit;
  const container = pod.containers.find(
    ({ role, exitCode, reason }) => reason === 'CrashLoopBackOff' || (exitCode && role !== 'sidecar'),
  );
  return container ? { pod: pod.name, container: container.name } : null;
}
