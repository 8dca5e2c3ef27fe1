import { nameOf, namespaceOf, uidOf } from '../../objects/kubernetes.ts';
import { containersOf, indexOf } from '../../objects/pod.ts';
import type { TrackedJob } from '../../track/tracked-job.ts';
import type { RunningContainer } from '../container-choice.ts';

/** Each pod's latest run of the container, if that has started. Oldest first. */
export function startedRuns({ pods }: TrackedJob, container: string, index: number | undefined): RunningContainer[] {
  return pods.flatMap(({ pod }) => {
    const status = containersOf(pod).find(({ name }) => name === container)?.status;
    if (!status?.containerID || (index !== undefined && indexOf(pod) !== index)) return [];
    const restart = status.restartCount ?? 0;
    return { namespace: namespaceOf(pod), pod: nameOf(pod), container, uid: uidOf(pod), restart, index: indexOf(pod) };
  });
}

/** A container of a pod that is being deleted runs until its grace period is over. */
export function stateOfRun({ pods }: TrackedJob, run: RunningContainer): 'running' | 'ended' | 'restarted' | 'gone' {
  const history = pods.find(({ pod }) => uidOf(pod) === run.uid);
  if (!history || history.gone) return 'gone';
  const status = containersOf(history.pod).find(({ name }) => name === run.container)?.status;
  if ((status?.restartCount ?? 0) > run.restart) return 'restarted';
  return status?.state?.running ? 'running' : 'ended';
}

export async function untilRunEnds(tracked: TrackedJob, run: RunningContainer, signal: AbortSignal): Promise<void> {
  while (stateOfRun(tracked, run) === 'running') await tracked.changed.wait(signal);
}
