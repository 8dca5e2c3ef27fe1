import { mainContainerOf } from '../objects/job.ts';
import { timeOf, type Job } from '../objects/kubernetes.ts';
import { containersOf } from '../objects/pod.ts';
import { listed } from '../support/text.ts';
import type { PodHistory } from './pod-history.ts';
import type { Cause } from './status.ts';

/** Containers that exit together can be reported a few seconds apart. */
const SIDECAR_GRACE_MS = 5000;

/** Detects a pod whose main container has exited while another keeps it running, so that the Job never finishes. */
export function lingeringSidecar(
  job: Job,
  working: readonly PodHistory[],
  now: number,
): Cause | { recheckAt: number } | undefined {
  const main = mainContainerOf(job);
  for (const { pod } of working) {
    const containers = containersOf(pod).filter(({ role }) => role === 'main');
    const exit = containers.find(({ name }) => name === main)?.status.state?.terminated;
    if (!exit) continue;
    const dueAt = (timeOf(exit.finishedAt) ?? 0) + SIDECAR_GRACE_MS;
    if (now < dueAt) return { recheckAt: dueAt };
    const others = listed(containers.filter(({ status }) => status.state?.running).map(({ name }) => name));
    return {
      reason: 'SidecarStillRunning',
      message: `container ${main} has ended with exit code ${exit.exitCode ?? 'unknown'}, but ${others} keeps the pod alive`,
      nextStep:
        'If that is a sidecar, move it to initContainers with restartPolicy: Always (Kubernetes 1.29 or later); --for=main-exit does not wait for it.',
    };
  }
  return undefined;
}
