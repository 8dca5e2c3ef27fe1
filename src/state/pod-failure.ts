import { timeOf, trueCondition, type Pod } from '../objects/kubernetes.ts';
import { containersOf, isInvented, LOST_CONTAINER } from '../objects/pod.ts';
import type { PodContext } from './pod-context.ts';
import { exitCause, type ExitCause } from './pod-exit.ts';
import type { PodHistory } from './pod-history.ts';
import { withIgnoredSigterm } from './pod-kill.ts';
import { clusterReason } from './reason.ts';
import type { Cause } from './status.ts';

export type PodFailure = ExitCause & {
  history: PodHistory;
  at: number;
  /** Set if a container exited with an error, as opposed to being killed from outside. */
  exit?: { container: string; code: number };
};

const MAY_SUCCEED = 'The program itself did not fail, so it may succeed if run again.';
/** The kubelet rejects such a pod for what its spec asks of the node, so it would do so again. */
const UNSUPPORTED = /^(SysctlForbidden|AppArmor|PodOS\w+|\w+NotSupported|PodFeatureUnsupported)$/;

export function hasFailed(history: PodHistory): boolean {
  if (history.pod.status?.phase === 'Succeeded') return false;
  return Object.keys(history.failures).length > 0 || externalCause(history) !== undefined;
}

/**
 * Why the pod failed, or undefined if it has not. If several containers failed, the main one wins, then the earliest.
 */
export function failureOf(history: PodHistory, context: PodContext): PodFailure | undefined {
  if (!hasFailed(history)) return undefined;
  const isMain = (name: string): number => Number(name === context.mainContainer);
  const [first] = containersOf(history.pod)
    .filter(({ name }) => Object.hasOwn(history.failures, name))
    .map((container) => {
      const exit = history.failures[container.name] ?? {};
      return { container, exit, at: timeOf(exit.finishedAt) ?? 0 };
    })
    .sort((a, b) => isMain(b.container.name) - isMain(a.container.name) || a.at - b.at);
  if (first)
    return {
      ...exitCause(first.container, first.exit, context),
      history,
      at: first.at,
      exit: { container: first.container.name, code: first.exit.exitCode ?? 1 },
    };
  const cause = externalCause(history);
  const at = history.stoppedAt ?? timeOf(history.pod.metadata?.creationTimestamp) ?? 0;
  return cause && { ...withIgnoredSigterm(cause, [history]), history, at };
}

/**
 * What to change if the kubelet evicted the pod for its use of a resource. Undefined for any other pod, such as one
 * that a node under pressure refused to admit.
 */
export function remedyForEviction({ status }: Pod): string | undefined {
  const { reason, message = '' } = status ?? {};
  if (reason !== 'Evicted') return undefined;
  if (message.includes('EmptyDir volume')) return "Raise that volume's sizeLimit, or write less to it.";
  if (/ephemeral (local )?storage (limit|usage)/.test(message))
    return 'Raise --limit ephemeral-storage=SIZE, or write less.';
  const [, resource] = /low on resource: \[?([\w-]+)/.exec(message) ?? [];
  if (resource === 'memory') return 'Request the memory that it needs with --memory.';
  if (resource === 'ephemeral-storage') return 'Request the disk that it needs with --request ephemeral-storage=SIZE.';
  return resource && `Check how many ${resource} the program uses.`;
}

function externalCause({ pod, stoppedAt }: PodHistory): Cause | undefined {
  const { reason, message, phase } = pod.status ?? {};
  if (reason === 'DeadlineExceeded') {
    return { reason, message: 'the pod ran past its own deadline', nextStep: 'Raise its activeDeadlineSeconds.' };
  }
  if (reason && phase === 'Failed') {
    const what = reason === 'Evicted' ? 'evicted the pod' : `rejected or stopped the pod (${reason})`;
    const unsupported = UNSUPPORTED.test(reason) ? 'Correct the pod template, or pick nodes that allow it.' : undefined;
    return {
      reason: clusterReason(reason),
      message: `the node ${what}${message ? `: ${message.trim().replace(/\.$/, '')}` : ''}`,
      nextStep: remedyForEviction(pod) ?? unsupported ?? MAY_SUCCEED,
    };
  }
  const disruption = trueCondition(pod, 'DisruptionTarget');
  if (disruption) {
    const text = `the pod was stopped: ${disruption.message ?? disruption.reason}`;
    return { reason: 'Disrupted', message: text, nextStep: MAY_SUCCEED };
  }
  if (stoppedAt !== undefined) return { reason: 'PodDeleted', message: 'the pod was deleted', nextStep: MAY_SUCCEED };
  const invented = containersOf(pod)
    .map(({ status }) => status.state?.terminated)
    .find(isInvented);
  if (invented?.reason === LOST_CONTAINER) {
    return { reason: LOST_CONTAINER, message: 'the node lost track of the container', nextStep: MAY_SUCCEED };
  }
  if (!invented || phase !== 'Failed') return undefined;
  return {
    reason: 'RestartingAllContainers',
    message: 'the pod ended while a restart rule was restarting its containers',
  };
}
