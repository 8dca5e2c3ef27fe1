import type { Pod, Termination } from '../objects/kubernetes.ts';
import { containersOf, hasEnded, LOST_CONTAINER, type PodContainer } from '../objects/pod.ts';

/** One run of one container. A restart makes another, with a log of its own. */
export type Instance = {
  id: string;
  container: string;
  restart: number;
  startedAt: string | undefined;
  finishedAt: string | undefined;
  hasEnded: boolean;
  /** The API serves a container's current run and the one before, and no others. */
  isPrevious: boolean;
  /** Whether the kubelet may yet put another run in its place. */
  mayRestart: boolean;
};

/** The runs whose logs can be asked for now, in the order in which they began. */
export function instancesOf(pod: Pod): Instance[] {
  return containersOf(pod).flatMap((container) => runsOf(container, pod));
}

function runsOf({ name, role, spec, status }: PodContainer, pod: Pod): Instance[] {
  const { state, lastState, restartCount = 0 } = status;
  const policy = role === 'sidecar' ? 'Always' : (spec.restartPolicy ?? pod.spec?.restartPolicy);
  const mayRestart = policy !== 'Never' && !hasEnded(pod) && !pod.metadata?.deletionTimestamp;
  const run = (id: string | undefined, restart: number, { startedAt, finishedAt }: Termination): Instance => ({
    id: id ?? `${name} ${restart}`,
    container: name,
    restart,
    startedAt,
    finishedAt,
    hasEnded: true,
    isPrevious: false,
    mayRestart,
  });
  const runs: Instance[] = [];
  const earlier = lastState?.terminated;
  const current = state?.running ?? (state?.terminated?.reason === LOST_CONTAINER ? undefined : state?.terminated);
  if (earlier && earlier.reason !== LOST_CONTAINER) {
    // While a container waits for its restart, the count is still that of the run before.
    const restart = Math.max(0, restartCount - (current ? 1 : 0));
    runs.push({ ...run(earlier.containerID, restart, earlier), isPrevious: true });
  }
  if (current) {
    const id = state?.terminated?.containerID ?? status.containerID;
    runs.push({ ...run(id, restartCount, current), hasEnded: !state?.running || hasEnded(pod) });
  }
  return runs.filter(({ id }, place) => id !== runs[place + 1]?.id);
}
