import type { Pod } from '../objects/kubernetes.ts';
import { CODE_CONTAINER } from '../objects/marks.ts';
import { containersOf, hasEnded, isInvented, RESTARTING_ALL, type PodContainer } from '../objects/pod.ts';
import type { PodContext } from './pod-context.ts';
import { exitCause, messageInFull } from './pod-exit.ts';
import type { PodHistory } from './pod-history.ts';
import { imageWait } from './pod-image.ts';
import { schedulingWait } from './pod-scheduling.ts';
import { containerCreationWait, setupWait } from './pod-setup.ts';
import { sidecarWait } from './pod-sidecar.ts';
import type { PodWait } from './status.ts';

/** No pull of such an image can ever succeed, so kjob does not wait for one. */
export const INVALID_IMAGE = 'InvalidImageName';

/**
 * Whether an init or regular container is running. Until the main container has started, the other regular ones are
 * assumed to be sidecars and do not count.
 */
export function isRunningWork(pod: Pod, main: string | undefined): boolean {
  const containers = containersOf(pod);
  const { state, lastState } = containers.find(({ name }) => name === main)?.status ?? {};
  const isMainPending = state?.waiting !== undefined && !lastState?.terminated;
  return containers.some(
    ({ name, role, status }) =>
      name !== CODE_CONTAINER && status.state?.running && (role === 'init' || (role === 'main' && !isMainPending)),
  );
}

/** Why a container of the pod has not started, or undefined if none is waiting. */
export function podWaitOf(history: PodHistory, context: PodContext, now: number): PodWait | undefined {
  const { pod } = history;
  if (hasEnded(pod)) return undefined;
  const waiting = containersOf(pod).filter(({ status }) => status.state?.waiting);
  const waits = [
    waiting.length > 0 ? sidecarWait(pod, context) : undefined,
    ...waiting.map((container) => imageWait(container, history, context.events) ?? containerWait(container, context)),
  ].filter((wait) => wait !== undefined);
  const specific = waits.find(({ state }) => state === 'stuck') ?? waits[0];
  if (specific) return specific;
  const hasStarted = pod.status?.phase === 'Running' && waiting.length === 0;
  if (hasStarted || isRunningWork(pod, context.mainContainer)) return undefined;
  return schedulingWait(pod, context, now) ?? setupWait(pod, context.events);
}

function containerWait(container: PodContainer, context: PodContext): PodWait | undefined {
  const { state, lastState } = container.status;
  const backingOff = (message: string): PodWait => ({ state: 'starting', reason: 'BackingOff', message });
  switch (state?.waiting?.reason) {
    case 'CreateContainerConfigError':
    case 'CreateContainerError':
    case 'ImageInspectError':
      return containerCreationWait(container);
    case 'PreCreateHookError':
    case 'PreStartHookError':
    case 'PostStartHookError':
      return backingOff(`a hook of container ${container.name} failed (${state.waiting.reason}); retrying`);
    case 'CrashLoopBackOff':
    case 'RunContainerError': {
      const exit = lastState?.terminated;
      if (!exit || isInvented(exit)) return backingOff(`container ${container.name} failed; retrying`);
      return backingOff(`${messageInFull(exitCause(container, exit, context))}; retrying`);
    }
    case RESTARTING_ALL:
      return backingOff('a restart rule is restarting all containers of its pod');
    default:
      return undefined;
  }
}
