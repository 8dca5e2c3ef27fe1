import { type Json, finalCondition } from '../support/resources.ts';

/**
 * 0 for a complete Job, the code of the lowest index that failed for a failed one, and nothing before the end. A
 * restart of the kubelet can fail a container, so this is not always the code that its script ends with.
 */
export function trueExitCode(job: Json, pods: Json[]): number | undefined {
  const verdict = finalCondition(job)?.type;
  if (verdict !== 'Failed') return verdict && 0;
  const index = String(parseInt(job.status.failedIndexes ?? '0', 10));
  const attempts = pods.filter(
    ({ metadata }) => metadata.annotations['batch.kubernetes.io/job-completion-index'] === index,
  );
  const last = attempts.sort((a, b) => a.metadata.creationTimestamp.localeCompare(b.metadata.creationTimestamp)).at(-1);
  return last?.status.containerStatuses?.[0].state.terminated?.exitCode || 1;
}
