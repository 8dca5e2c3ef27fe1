import { lastSeen } from '../objects/event.ts';
import { timeOf, trueCondition, type KubeEvent, type Pod } from '../objects/kubernetes.ts';
import type { PodContainer } from '../objects/pod.ts';
import { clusterReason } from './reason.ts';
import type { PodWait } from './status.ts';

const MISSING_OBJECT =
  /\b(secret|configmap|persistentvolumeclaim|serviceaccount|clustertrustbundle|runtimeclass|secretproviderclass)[\w.-]* "[^"]+" not found/i;
const MISSING_CODE = /configmap "[^"]+-kjob-code-[^"]+" not found/;
/** The code is uploaded after its Job is created, so the first tries to mount it may fail. */
const UPLOAD_GRACE_MS = 60_000;
const MISSING_KEY = /references non-existent \w+ key|couldn't find key|key "[^"]*" not found in file/;
const MISSING_HANDLER =
  /no runtime for "[^"]*" is configured|RuntimeHandler "[^"]*" not supported|failed to find runtime handler/;
/** What containerd, CRI-O and the kubelet say when they are overloaded or restarting. The kubelet tries again. */
const NODE_FAULT =
  /context (deadline exceeded|canceled)|failed to reserve container name|name is reserved|is already in use|Kubelet may be retrying|code = (Unavailable|DeadlineExceeded)|failed to sync \w+ cache|timed out|services have not yet been read|connection (refused|reset)|transport is closing|error reading from server|no space left on device|can't find shim|sandbox container "[^"]*" is not running/;

const PROGRESS_EVENTS = ['Pulling', 'Pulled', 'Created'];
const FAILURE_EVENTS = [
  'FailedMount',
  'FailedMapVolume',
  'FailedAttachVolume',
  'FailedPrepareDynamicResources',
  'FailedCreatePodContainer',
  'FailedCreatePodSandBox',
  'NetworkNotReady',
];

/** Why the kubelet failed to create the container: a mistake in the pod, or a fault of the node. */
export function containerCreationWait({ name, status }: PodContainer): PodWait {
  const { reason = '', message = '' } = status.state?.waiting ?? {};
  const stuck = { state: 'stuck', reason: clusterReason(reason) } as const;
  const missing = nextStepForMissing(message);
  if (missing) return { ...stuck, message, nextStep: missing };
  if (NODE_FAULT.test(message)) {
    const text = `the node cannot create container ${name} yet: ${withoutIds(message)}; retrying`;
    return { state: 'starting', reason: 'RuntimeBusy', message: text };
  }
  const nextStep = message.includes('runAsNonRoot')
    ? "Set a numeric runAsUser in the pod's securityContext, or use an image that has one."
    : 'Correct the container.';
  return { ...stuck, message: `container ${name} cannot be created: ${message || reason}`, nextStep };
}

/** Mounts, sandbox creation and pulls show only in events. The latest says how far the kubelet has got. */
export function setupWait(pod: Pod, events: readonly KubeEvent[]): PodWait {
  const isStep = ({ reason = '' }: KubeEvent): boolean =>
    PROGRESS_EVENTS.includes(reason) || FAILURE_EVENTS.includes(reason);
  const { reason = '', message = '' } = events.findLast(isStep) ?? {};
  if (reason === 'Pulling') return { state: 'starting', reason, message: 'pulling its image' };
  if (!FAILURE_EVENTS.includes(reason) || trueCondition(pod, 'PodReadyToStartContainers')) {
    return { state: 'starting', reason: 'PodStarting', message: '' };
  }
  // Older kubelets follow the specific failure with a general one about a timeout.
  const failure = events.findLast((event) => event.reason === reason && nextStepForMissing(event.message ?? ''));
  const broken = failure?.message;
  if (!broken) return { state: 'starting', reason: clusterReason(reason), message: withoutIds(message) };
  const failingMs = (lastSeen(failure) ?? 0) - (timeOf(trueCondition(pod, 'PodScheduled')?.lastTransitionTime) ?? 0);
  if (MISSING_CODE.test(broken) && failingMs < UPLOAD_GRACE_MS) {
    return { state: 'starting', reason: 'PodStarting', message: '' };
  }
  return {
    state: 'stuck',
    reason: clusterReason(reason),
    message: withoutIds(broken).replace(/^MountVolume\.SetUp failed for (.*?) :/, '$1:'),
    nextStep: nextStepForMissing(broken),
  };
}

function nextStepForMissing(message: string): string | undefined {
  if (MISSING_KEY.test(message)) return 'Add the key, or correct its name.';
  if (MISSING_CODE.test(message)) return 'If its upload was cut short, run the same command with --reattach.';
  if (MISSING_OBJECT.test(message)) return 'Create it, or correct its name.';
  if (message.includes('hostPath type check failed')) return 'Create it on the node, or correct its path.';
  return MISSING_HANDLER.test(message) ? 'Use another RuntimeClass, or nodes that have this one.' : undefined;
}

/** Each try has a new sandbox or container ID. Drop it, so that the message stays the same. */
const withoutIds = (message: string): string =>
  message.replace(/^\(combined from similar events\): /, '').replace(/\b[0-9a-f]{64}\b/g, '…');
