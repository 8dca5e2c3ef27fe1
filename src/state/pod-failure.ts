import { timeOf, trueCondition, type Termination } from '../objects/kubernetes.ts';
import { containersOf, LOST_CONTAINER, type PodContainer } from '../objects/pod.ts';
import type { PodHistory } from './pod-history.ts';
import { clusterReason } from './reason.ts';
import type { Cause } from './status.ts';

export type PodFailure = Cause & {
  history: PodHistory;
  at: number;
  /** Set if a container exited with an error, as opposed to being killed from outside. */
  exit?: { container: string; code: number };
};

const SIGNALS: Record<number, string> = {
  134: 'SIGABRT',
  135: 'SIGBUS',
  137: 'SIGKILL',
  139: 'SIGSEGV',
  143: 'SIGTERM',
};

/**
 * Why the pod failed, or undefined if it has not. If several containers failed, the main one wins, then the earliest.
 */
export function failureOf(history: PodHistory, mainContainer: string | undefined): PodFailure | undefined {
  if (history.pod.status?.phase === 'Succeeded') return undefined;
  const [first] = containersOf(history.pod)
    .filter(({ name }) => Object.hasOwn(history.failures, name))
    .map((container) => {
      const exit = history.failures[container.name] ?? {};
      return { container, exit, at: timeOf(exit.finishedAt) ?? 0 };
    })
    .sort(
      (a, b) => Number(b.container.name === mainContainer) - Number(a.container.name === mainContainer) || a.at - b.at,
    );
  if (first)
    return {
      ...exitCause(first.container, first.exit),
      history,
      at: first.at,
      exit: { container: first.container.name, code: first.exit.exitCode ?? 1 },
    };
  const cause = externalCause(history);
  return cause && { ...cause, history, at: history.stoppedAt ?? timeOf(history.pod.metadata?.creationTimestamp) ?? 0 };
}

function exitCause({ name, role, spec }: PodContainer, { exitCode = 1, reason, message }: Termination): Cause {
  const label = `${role === 'init' ? 'init container' : 'container'} ${name}`;
  const limit = spec.resources?.limits?.['memory'];
  if (reason === 'OOMKilled') {
    const text = `${label} ran out of memory${limit ? ` (limit ${limit})` : ''}, exit code ${exitCode}`;
    return {
      reason,
      message: text,
      nextStep: limit ? 'Raise --memory.' : 'Request the memory that it needs with --memory.',
    };
  }
  if (reason === 'StartError' || reason === 'ContainerCannotRun') {
    const detail = message?.replace(/^.*unable to start container process: (error during container init: )?/s, '');
    const text = `${label} could not start${detail ? `: ${detail.replace(/: unknown$/, '')}` : ''}, exit code ${exitCode}`;
    return { reason, message: text, nextStep: 'Check the command, and that the image has it.' };
  }
  const signal = SIGNALS[exitCode];
  return {
    reason: 'Error',
    message: `${label} exited with code ${exitCode}${signal ? ` (${signal})` : ''}`,
    nextStep: exitCode === 137 && limit ? `If it ran out of memory (limit ${limit}), raise --memory.` : undefined,
  };
}

function externalCause({ pod, stoppedAt }: PodHistory): Cause | undefined {
  const { reason, message, phase } = pod.status ?? {};
  if (reason === 'DeadlineExceeded') {
    return { reason, message: 'the pod ran past its own deadline', nextStep: 'Raise its activeDeadlineSeconds.' };
  }
  const nextStep = 'The program itself did not fail, so it may succeed if run again.';
  if (reason && phase === 'Failed') {
    const what = reason === 'Evicted' ? 'evicted the pod' : `rejected or stopped the pod (${reason})`;
    return {
      reason: clusterReason(reason),
      message: `the node ${what}${message ? `: ${message.trim()}` : ''}`,
      nextStep,
    };
  }
  const disruption = trueCondition(pod, 'DisruptionTarget');
  if (disruption) {
    return {
      reason: 'Disrupted',
      message: `the pod was stopped: ${disruption.message ?? disruption.reason}`,
      nextStep,
    };
  }
  if (stoppedAt !== undefined) return { reason: 'PodDeleted', message: 'the pod was deleted', nextStep };
  if (containersOf(pod).some(({ status }) => status.state?.terminated?.reason === LOST_CONTAINER)) {
    return { reason: LOST_CONTAINER, message: 'the node lost track of the container', nextStep };
  }
  return undefined;
}
