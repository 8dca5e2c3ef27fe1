import type { KubeEvent } from '../objects/kubernetes.ts';
import { CODE_CONTAINER, RESULT_SIDECAR } from '../objects/marks.ts';
import type { PodContainer } from '../objects/pod.ts';
import { isTransientPullError, type PodHistory } from './pod-history.ts';
import type { PodWait } from './status.ts';

const PULL_FAILURES = ['ErrImagePull', 'ImagePullBackOff', 'RegistryUnavailable', 'SignatureValidationFailed'];

/** Why the container has no image, or undefined if it waits for something else. `events` are the pod's. */
export function imageWait(
  container: PodContainer,
  history: PodHistory,
  events: readonly KubeEvent[],
): PodWait | undefined {
  const { reason = '', message = '' } = container.status.state?.waiting ?? {};
  const image = `"${container.spec.image ?? ''}"`;
  if (reason === 'InvalidImageName') {
    const nextStep = 'Write it like registry/name:tag, in lower case.';
    return { state: 'stuck', reason, message: `${image} is not a valid image name`, nextStep };
  }
  if (reason === 'ErrImageNeverPull') {
    const nextStep = 'Change --image-pull-policy.';
    return { state: 'stuck', reason, message: `image ${image} is not on the node, and may not be pulled`, nextStep };
  }
  if (!PULL_FAILURES.includes(reason)) return undefined;
  const error = pullError(container, history, events) ?? message;
  if (isTransientPullError(error)) {
    return { state: 'starting', reason: 'Pulling', message: `cannot pull image ${image} yet: ${error}; retrying` };
  }
  const noSecrets = events.findLast((event) => event.reason === 'FailedToRetrieveImagePullSecret');
  const [, secrets] = /\((.*?)\)/.exec(noSecrets?.message ?? '') ?? [];
  const check = [CODE_CONTAINER, RESULT_SIDECAR].includes(container.name)
    ? 'kjob adds this container. Name a copy of busybox that the cluster can pull with --helper-image.'
    : 'Check the name and tag, and --image-pull-secret for a private registry.';
  return {
    state: 'stuck',
    reason: 'ErrImagePull',
    message: `cannot pull image ${image}${error && `: ${error}`}`,
    nextStep: secrets
      ? `Create the image pull secret ${secrets}, which the node cannot find, and check the name and tag.`
      : check,
  };
}

function pullError(
  { name, spec }: PodContainer,
  history: PodHistory,
  events: readonly KubeEvent[],
): string | undefined {
  const remembered = Object.hasOwn(history.pullErrors, name) ? history.pullErrors[name] : undefined;
  const errors = [remembered, ...events.map(({ message }) => message)].filter(
    (text, index): text is string =>
      text !== undefined && (index === 0 || text.startsWith(`Failed to pull image "${spec.image}"`)),
  );
  const error = errors.find((text) => !isTransientPullError(text)) ?? errors[0];
  // Each layer between the kubelet and the registry adds a prefix that repeats the image name.
  return error?.replace(/^(?:rpc error: code = \w+ desc = |failed to (?:pull|resolve)[a-z ]* "[^"]*": )+/i, '');
}
