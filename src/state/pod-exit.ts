import { WRAPPER_SHELL } from '../objects/claim-log.ts';
import { logToMarkOf } from '../objects/job.ts';
import type { Termination } from '../objects/kubernetes.ts';
import { CODE_CONTAINER } from '../objects/marks.ts';
import { STOP_CODES, type PodContainer } from '../objects/pod.ts';
import { excerpt } from '../support/text.ts';
import { largerSize } from './more-memory.ts';
import type { PodContext } from './pod-context.ts';
import { kubeletKillOf } from './pod-kill.ts';
import type { Cause } from './status.ts';

/** The termination message is kept apart from `message`, by which indexes are grouped. */
export type ExitCause = Cause & { terminationMessage?: string };

const SIGNALS: Record<number, string> = {
  134: 'SIGABRT',
  135: 'SIGBUS',
  137: 'SIGKILL',
  139: 'SIGSEGV',
  143: 'SIGTERM',
};

const CHECK_HELPER = "Check the node's free disk, and that --helper-image has sh, cat, sha256sum, tar and gzip.";

export const messageInFull = ({ message, terminationMessage }: Omit<ExitCause, 'reason'>): string =>
  terminationMessage ? `${message}: ${terminationMessage}` : message;

/** Why this run of a container ended. */
export function exitCause(container: PodContainer, exit: Termination, context: PodContext): ExitCause {
  const { name, role, spec } = container;
  const { exitCode = 1, reason, message } = exit;
  const label = `${role === 'init' ? 'init container' : 'container'} ${name}`;
  if (reason === 'StartError' || reason === 'ContainerCannotRun') {
    const detail = message?.replace(/^.*unable to start container process: (error during container init: )?/s, '');
    const text = `${label} could not start${detail ? `: ${detail.replace(/: unknown$/, '')}` : ''}, exit code ${exitCode}`;
    if (spec.tty && detail?.includes(WRAPPER_SHELL)) {
      const nextStep = `-t starts COMMAND through ${WRAPPER_SHELL}. For an image without it, use its own entrypoint, with --keep-entrypoint.`;
      return { reason, message: text, nextStep };
    }
    if (logToMarkOf(context.job)?.container === name && detail?.includes(WRAPPER_SHELL)) {
      const nextStep = `--log-to needs ${WRAPPER_SHELL} in the image. Use an image that has it, or --log-dir.`;
      return { reason, message: text, nextStep };
    }
    const nextStep = name === CODE_CONTAINER ? CHECK_HELPER : 'Check the command, and that the image has it.';
    return { reason, message: text, nextStep };
  }
  const terminationMessage = name === context.resultContainer ? '' : excerpt(message ?? '');
  const limit = spec.resources?.limits?.['memory'];
  // --memory applies to the main container, unless -c names another.
  const flag = [context.mainContainer, CODE_CONTAINER].includes(name) ? '--memory' : `--memory with -c ${name}`;
  const size = largerSize(limit ?? spec.resources?.requests?.['memory']);
  const raise = `${flag}${size ? `, for example to ${size}` : ''}`;
  const details = size ? { moreMemoryFlags: `${flag === '--memory' ? '' : `-c ${name} `}--memory ${size}` } : undefined;
  if (reason === 'OOMKilled') {
    return {
      reason,
      message: `${label} ran out of memory${limit ? ` (limit ${limit})` : ''}, exit code ${exitCode}`,
      nextStep: size ? `Raise ${raise}.` : `Request the memory that it needs with ${flag}.`,
      details,
      terminationMessage,
    };
  }
  const kill = kubeletKillOf(container, exit, context);
  if (kill) {
    // The kubelet sends SIGKILL only after SIGTERM and the grace period.
    const text = `${label} ${kill.message}, exit code ${exitCode}${exitCode === 137 ? ' since it ignored SIGTERM' : ''}`;
    return { ...kill, message: text, terminationMessage };
  }
  if (name === CODE_CONTAINER && !STOP_CODES.includes(exitCode)) {
    return { reason: 'Error', message: 'the code could not be unpacked', nextStep: CHECK_HELPER, terminationMessage };
  }
  const signal = SIGNALS[exitCode];
  // The events that would prove a kill by a probe may be late, expired or unreadable.
  const probe = (spec.livenessProbe && 'liveness') ?? (spec.startupProbe && 'startup');
  const guesses = [
    STOP_CODES.includes(exitCode) && probe && `Its ${probe} probe may have failed.`,
    // Some runtimes report a kill for memory as a plain error.
    exitCode === 137 && limit && `If it ran out of memory (limit ${limit}), raise ${raise}.`,
  ];
  return {
    reason: 'Error',
    message: `${label} exited with code ${exitCode}${signal ? ` (${signal})` : ''}`,
    nextStep: guesses.filter(Boolean).join(' ') || undefined,
    details: exitCode === 137 && limit ? details : undefined,
    terminationMessage,
  };
}
