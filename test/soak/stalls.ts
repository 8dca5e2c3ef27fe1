import type { Json } from '../support/resources.ts';

const STALL_SECONDS = 30;

const secondsBetween = (from: string, to: string | undefined): number =>
  ((to ? Date.parse(to) : Date.now()) - Date.parse(from)) / 1000;

/** Names each step from the Job's start to its containers' that took over 30 s, and so the component to look at. */
export function stallsOf(job: Json, pods: Json[]): string[] {
  const { creationTimestamp } = job.metadata;
  const firstPodAt = pods.map(({ metadata }) => metadata.creationTimestamp).sort()[0];
  const resumedAt = job.status.conditions?.find(({ type }: Json) => type === 'Suspended')?.lastTransitionTime;
  const steps: [string, number][] = [
    ['the Job controller made a pod', secondsBetween(resumedAt ?? creationTimestamp, firstPodAt)],
  ];
  for (const { metadata, status } of pods) {
    const scheduled = status.conditions?.find((it: Json) => it.type === 'PodScheduled' && it.status === 'True');
    const state = status.containerStatuses?.[0].state;
    const scheduledAt = scheduled?.lastTransitionTime;
    steps.push([`the scheduler bound ${metadata.name}`, secondsBetween(metadata.creationTimestamp, scheduledAt)]);
    if (!scheduledAt) continue;
    const startedAt = (state?.running ?? state?.terminated)?.startedAt;
    steps.push([`the kubelet started ${metadata.name}`, secondsBetween(scheduledAt, startedAt)]);
  }
  return steps.filter(([, seconds]) => seconds > STALL_SECONDS).map(([step, seconds]) => `${seconds} s until ${step}`);
}
