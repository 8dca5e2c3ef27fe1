// What really ran. A restart of the kubelet can fail a container, and Kubernetes may then run its index again.
import { type Json, finalCondition } from '../support/resources.ts';
import { range } from '../support/until.ts';

/**
 * The lines that must have been printed, each behind its pod's prefix. A pod that reached its script's end owes all of
 * them. One that was stopped or deleted owes those up to the last that was printed.
 */
export function owedLines(pods: Json[], printed: string[], script: { lines: number; code: number }): string[] {
  const lastOf = new Map<string, number>();
  for (const line of printed) {
    const [, pod, number] = /^\[(.+)\/main\] (\d+)$/.exec(line) ?? [];
    if (pod) lastOf.set(pod, Math.max(lastOf.get(pod) ?? 0, Number(number)));
  }
  for (const pod of pods) if (exitCodeOf(pod) === script.code) lastOf.set(pod.metadata.name, script.lines);
  return [...lastOf].flatMap(([pod, last]) => range(1, last).map((number) => `[${pod}/main] ${number}`));
}

/** 0 for a complete Job, the code of the lowest index that failed for a failed one, and nothing before the end. */
export function trueExitCode(job: Json, pods: Json[]): number | undefined {
  const verdict = finalCondition(job)?.type;
  if (verdict !== 'Failed') return verdict && 0;
  const index = String(parseInt(job.status.failedIndexes ?? '0', 10));
  const attempts = pods.filter(
    ({ metadata }) => metadata.annotations['batch.kubernetes.io/job-completion-index'] === index,
  );
  const last = attempts.sort((a, b) => a.metadata.creationTimestamp.localeCompare(b.metadata.creationTimestamp)).at(-1);
  return exitCodeOf(last) || 1;
}

const exitCodeOf = (pod: Json): number | undefined => pod?.status.containerStatuses?.[0].state.terminated?.exitCode;
