import type { Pod, Termination } from '../objects/kubernetes.ts';
import { containersOf, hasEnded, LOST_CONTAINER, type PodContainer } from '../objects/pod.ts';

/** One instance of a container. A restart makes another, with a log of its own. */
export type Instance = {
  id: string;
  container: string;
  restart: number;
  startedAt: string | undefined;
  finishedAt: string | undefined;
  hasEnded: boolean;
  /** The API serves a container's current instance and the previous one, and no others. */
  isPrevious: boolean;
  /** Whether the kubelet may still restart the container. */
  mayRestart: boolean;
};

/** The instances whose logs can be requested now, oldest first. */
export function instancesOf(pod: Pod): Instance[] {
  return containersOf(pod).flatMap((container) => instancesOfContainer(container, pod));
}

function instancesOfContainer({ name, role, spec, status }: PodContainer, pod: Pod): Instance[] {
  const { state, lastState, restartCount = 0 } = status;
  const policy = role === 'sidecar' ? 'Always' : (spec.restartPolicy ?? pod.spec?.restartPolicy);
  // From Kubernetes 1.35 a rule can restart its container, or all of the pod's, whatever the policy says.
  const hasRule =
    Boolean(spec.restartPolicyRules?.length) ||
    containersOf(pod).some((other) => other.spec.restartPolicyRules?.some(({ action }) => action !== 'Restart'));
  const mayRestart = (policy !== 'Never' || hasRule) && !hasEnded(pod) && !pod.metadata?.deletionTimestamp;
  const instance = (id: string | undefined, restart: number, { startedAt, finishedAt }: Termination): Instance => ({
    id: id ?? `${name} ${restart}`,
    container: name,
    restart,
    startedAt,
    finishedAt,
    hasEnded: true,
    isPrevious: false,
    mayRestart,
  });
  const instances: Instance[] = [];
  const previous = lastState?.terminated;
  const current = state?.running ?? (state?.terminated?.reason === LOST_CONTAINER ? undefined : state?.terminated);
  if (previous && previous.reason !== LOST_CONTAINER) {
    // While a container waits for its restart, the count is still that of the previous instance.
    const restart = Math.max(0, restartCount - (current ? 1 : 0));
    instances.push({ ...instance(previous.containerID, restart, previous), isPrevious: true });
  }
  if (current) {
    const id = state?.terminated?.containerID ?? status.containerID;
    instances.push({ ...instance(id, restartCount, current), hasEnded: !state?.running || hasEnded(pod) });
  }
  return instances.filter(({ id }, index) => id !== instances[index + 1]?.id);
}
