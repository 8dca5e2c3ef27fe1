import { condition, trueCondition, type KubeEvent, type Pod } from '../objects/kubernetes.ts';
import { containersOf, hasEnded, type PodContainer } from '../objects/pod.ts';
import type { PodHistory } from './pod-history.ts';
import { clusterReason } from './reason.ts';
import type { Cause } from './status.ts';

/** Why a pod is not running yet. */
export type PodWait = Cause & { state: 'queued' | 'starting' | 'stuck' };

/** No pull of such an image can ever succeed, so kjob does not wait for one. */
export const INVALID_IMAGE = 'InvalidImageName';

const PULL_FAILURES = ['ErrImagePull', 'ImagePullBackOff', 'RegistryUnavailable', 'SignatureValidationFailed'];
const MISSING_OBJECT = /\b(secret|configmap|persistentvolumeclaim) "[^"]+" not found|references non-existent \w+ key.*/;

/**
 * Whether an init or regular container is running. Until the main container has started, the other regular ones are
 * assumed to be sidecars and do not count.
 */
export function isRunningWork(pod: Pod, main: string | undefined): boolean {
  const containers = containersOf(pod);
  const { state, lastState } = containers.find(({ name }) => name === main)?.status ?? {};
  const isMainPending = state?.waiting !== undefined && !lastState?.terminated;
  return containers.some(
    ({ role, status }) => status.state?.running && (role === 'init' || (role === 'main' && !isMainPending)),
  );
}

/** Why a container of the pod has not started, or undefined if none is waiting. `events` are this pod's. */
export function podWaitOf(
  history: PodHistory,
  events: readonly KubeEvent[],
  main: string | undefined,
): PodWait | undefined {
  const { pod } = history;
  if (hasEnded(pod)) return undefined;
  const containers = containersOf(pod);
  const waiting = containers.filter(({ status }) => status.state?.waiting);
  const waits = waiting.flatMap((container) => containerWait(container, history, events) ?? []);
  const specific = waits.find(({ state }) => state === 'stuck') ?? waits[0];
  if (specific) return specific;
  if (isRunningWork(pod, main) || (pod.status?.phase === 'Running' && waiting.length === 0)) return undefined;
  return schedulingWait(pod) ?? kubeletWait(pod, events);
}

function containerWait(
  container: PodContainer,
  history: PodHistory,
  events: readonly KubeEvent[],
): PodWait | undefined {
  const { reason = '', message = '' } = container.status.state?.waiting ?? {};
  const image = `"${container.spec.image ?? ''}"`;
  const stuck = (text: string, nextStep: string, stuckReason = clusterReason(reason)): PodWait => ({
    state: 'stuck',
    reason: stuckReason,
    message: text,
    nextStep,
  });
  if (PULL_FAILURES.includes(reason)) {
    const detail = pullError(container, history, events) ?? message;
    const nextStep = 'Check the name and tag, and --image-pull-secret for a private registry.';
    return stuck(`cannot pull image ${image}${detail && `: ${detail}`}`, nextStep, 'ErrImagePull');
  }
  switch (reason) {
    case INVALID_IMAGE:
      return stuck(`${image} is not a valid image name`, 'Write it like registry/name:tag, in lower case.');
    case 'ErrImageNeverPull':
      return stuck(`image ${image} is not on the node, and may not be pulled`, 'Change --image-pull-policy.');
    case 'CreateContainerConfigError':
    case 'CreateContainerError':
    case 'ImageInspectError':
      if (MISSING_OBJECT.test(message)) return stuck(message, 'Create it in this namespace, or correct its name.');
      return stuck(`container ${container.name} cannot be created: ${message || reason}`, 'Correct the container.');
    case 'CrashLoopBackOff':
    case 'RunContainerError': {
      const code = container.status.lastState?.terminated?.exitCode;
      const exit = code === undefined ? 'failed' : `exited with code ${code}`;
      return { state: 'starting', reason: 'BackingOff', message: `container ${container.name} ${exit}; retrying` };
    }
    default:
      return undefined;
  }
}

function pullError(
  { name, spec }: PodContainer,
  history: PodHistory,
  events: readonly KubeEvent[],
): string | undefined {
  const fromEvent = events.find(({ message }) => message?.startsWith(`Failed to pull image "${spec.image}"`))?.message;
  const error = Object.hasOwn(history.pullErrors, name) ? history.pullErrors[name] : fromEvent;
  // Each layer between the kubelet and the registry adds a prefix that repeats the image name.
  return error?.replace(/^(?:rpc error: code = \w+ desc = |failed to (?:pull|resolve)[a-z ]* "[^"]*": )+/i, '');
}

function schedulingWait(pod: Pod): PodWait | undefined {
  const gates = (pod.spec?.schedulingGates ?? []).map(({ name }) => name).join(', ');
  if (gates) return { state: 'queued', reason: 'SchedulingGated', message: `behind the scheduling gate ${gates}` };
  const scheduled = condition(pod, 'PodScheduled');
  if (scheduled?.status !== 'False') return undefined;
  // Drop the scheduler's explanation of why it preempts nothing, which rarely helps.
  const message = (scheduled.message ?? '').replace(/\.? (no new claims to deallocate, )?preemption: .*/s, '');
  const missing = MISSING_OBJECT.exec(message)?.[0];
  if (missing) {
    return { state: 'stuck', reason: 'ClaimNotFound', message: missing, nextStep: 'Create it, or correct its name.' };
  }
  return { state: 'starting', reason: 'Unschedulable', message: `waiting for a node${message && `: ${message}`}` };
}

/** Mounts, sandbox creation and pulls show only in events. The latest says how far the kubelet has got. */
function kubeletWait(pod: Pod, events: readonly KubeEvent[]): PodWait {
  const KUBELET_REASONS = [
    'FailedMount',
    'FailedAttachVolume',
    'FailedCreatePodSandBox',
    'Pulling',
    'Pulled',
    'Created',
  ];
  const { reason = '', message = '' } = events.findLast((event) => KUBELET_REASONS.includes(event.reason ?? '')) ?? {};
  if (reason === 'Pulling') return { state: 'starting', reason, message: 'pulling its image' };
  if (!reason.startsWith('Failed') || trueCondition(pod, 'PodReadyToStartContainers')) {
    return { state: 'starting', reason: 'PodStarting', message: '' };
  }
  // Older kubelets follow the specific failure with a general one about a timeout.
  const mounts = events.filter((event) => event.reason === 'FailedMount').map((event) => event.message ?? '');
  const broken = mounts.findLast((text) => MISSING_OBJECT.test(text) || text.includes('hostPath type check failed'));
  if (reason !== 'FailedMount' || !broken) return { state: 'starting', reason: clusterReason(reason), message };
  const nextStep = 'Create it, or correct its name.';
  return { state: 'stuck', reason, message: broken.replace(/^MountVolume\.SetUp failed for (.*?) :/, '$1:'), nextStep };
}
