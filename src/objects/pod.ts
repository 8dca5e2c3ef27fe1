import { timeOf, type Container, type ContainerStatus, type Pod, type Termination } from './kubernetes.ts';
import { COMPLETION_INDEX } from './marks.ts';

/** The kubelet reports this reason and exit code 137 for a container that it can no longer find. */
export const LOST_CONTAINER = 'ContainerStatusUnknown';

/** The same for the containers that it removes when a restart rule restarts the whole pod. */
export const RESTARTING_ALL = 'RestartingAllContainers';

/** Whether the kubelet made this exit up, so that its code is not the program's. */
export const isInvented = (exit: Termination | undefined): boolean =>
  exit?.reason === LOST_CONTAINER || exit?.reason === RESTARTING_ALL;

/** The exit codes after SIGKILL and SIGTERM. */
export const STOP_CODES = [137, 143];

export type ContainerRole = 'init' | 'sidecar' | 'main';
export type PodContainer = { name: string; role: ContainerRole; spec: Container; status: ContainerStatus };

/** In the order in which they start. A container may be missing from the spec or from the status. */
export function containersOf(pod: Pod): PodContainer[] {
  const pair = (specs: Container[] = [], statuses: ContainerStatus[] = [], role: ContainerRole): PodContainer[] =>
    [...new Set([...specs, ...statuses].map(({ name }) => name ?? ''))].map((name) => {
      const spec = specs.find((candidate) => candidate.name === name) ?? {};
      const status = statuses.find((candidate) => (candidate.name ?? '') === name) ?? {};
      return { name, spec, status, role: role === 'init' && spec.restartPolicy === 'Always' ? 'sidecar' : role };
    });
  return [
    ...pair(pod.spec?.initContainers, pod.status?.initContainerStatuses, 'init'),
    ...pair(pod.spec?.containers, pod.status?.containerStatuses, 'main'),
  ];
}

export function indexOf(pod: Pod): number | null {
  const text = pod.metadata?.annotations?.[COMPLETION_INDEX];
  return text !== undefined && /^\d+$/.test(text) ? Number(text) : null;
}

export const hasEnded = (pod: Pod): boolean => pod.status?.phase === 'Succeeded' || pod.status?.phase === 'Failed';

/** `deletionTimestamp` is the end of the grace period, not its start. */
export function deletionRequestedAt(pod: Pod): number | undefined {
  const deadline = timeOf(pod.metadata?.deletionTimestamp);
  return deadline === undefined ? undefined : deadline - (pod.metadata?.deletionGracePeriodSeconds ?? 0) * 1000;
}
