import { condition, type Job, type Pod } from '../objects/kubernetes.ts';
import { containersOf } from '../objects/pod.ts';

type PodFailurePolicyRule = NonNullable<NonNullable<NonNullable<Job['spec']>['podFailurePolicy']>['rules']>[number];

/** Whether the Job's podFailurePolicy ignores this pod's failure. The first rule that matches decides. */
export function isIgnoredFailure(job: Job, pod: Pod): boolean {
  return job.spec?.podFailurePolicy?.rules?.find((rule) => matches(rule, pod))?.action === 'Ignore';
}

/** When a podFailurePolicy fails a Job, the condition's message names the pod and exit code, and outlives the pod. */
export function namedByPolicy(message = ''): { pod: string; container?: string; exitCode: number } | undefined {
  const [, container, pod, code] =
    /(?:Container (\S+) for p|P)od \S+\/(\S+) (?:failed with exit code (\d+)|has condition)/.exec(message) ?? [];
  return pod === undefined ? undefined : { pod, container, exitCode: Number(code ?? 0) };
}

function matches({ onExitCodes, onPodConditions = [] }: PodFailurePolicyRule, pod: Pod): boolean {
  if (!onExitCodes)
    return onPodConditions.some(({ type = '', status = 'True' }) => condition(pod, type)?.status === status);
  const { containerName, operator, values = [] } = onExitCodes;
  return containersOf(pod).some(({ name, status }) => {
    const code = status.state?.terminated?.exitCode;
    return code && (containerName ?? name) === name && values.includes(code) === (operator === 'In');
  });
}
