import { nameOf, namespaceOf } from '../../objects/kubernetes.ts';
import { MARK, COMPLETION_INDEX } from '../../objects/marks.ts';
import type { Draft, DraftJob, Edit, EnvVar, CoreObject } from '../draft.ts';
import { withoutKeys } from '../json.ts';
import { PARTIAL_ADMISSION } from '../partial-admission.ts';
import { firstRankAddress } from '../rename.ts';
import { GPU, type JobSettings } from '../settings/settings.ts';
import { restartInNewPods } from './retries.ts';
import { withVariables } from './variables.ts';

const TORCH_DEFAULT_PORT = '29500';
/** PID 1 ignores SIGTERM unless it has a handler, and would hold its GPUs for 30 s after another rank failed. */
const GRACE_SECONDS = 5;
/** These would let the Job outlive a failed rank, or stop its pods from getting the label that the Service selects. */
const INCOMPATIBLE_FIELDS = [
  'backoffLimitPerIndex',
  'maxFailedIndexes',
  'podFailurePolicy',
  'selector',
  'manualSelector',
] as const;

/** Applies `--nodes`, or reapplies it to a copy of a Job that was submitted with it. */
export function editRanks(edit: Edit, settings: JobSettings): void {
  const { job, pod, container } = edit;
  const count = settings.nodes ?? Number(job.metadata.annotations?.[MARK.nodes]);
  if (!(count > 0)) return;

  for (const field of INCOMPATIBLE_FIELDS) delete job.spec[field];
  Object.assign(job.spec, { completionMode: 'Indexed', completions: count, parallelism: count, backoffLimit: 0 });
  const annotations = withoutKeys(job.metadata.annotations, PARTIAL_ADMISSION);
  job.metadata.annotations = { ...annotations, [MARK.nodes]: String(count) };
  restartInNewPods(edit);
  pod.subdomain = nameOf(job);
  pod.terminationGracePeriodSeconds ??= GRACE_SECONDS;
  delete pod.hostname;
  container.env = withVariables(container.env, rankVariables(edit, count, settings));
  edit.owned = [...edit.owned.filter((object) => object.kind !== 'Service'), headlessService(job)];
}

/** torchrun takes the default of each of its flags from a variable that starts with `PET_`. */
function rankVariables({ job, container }: Edit, count: number, settings: JobSettings): EnvVar[] {
  const current = (name: string): EnvVar | undefined => container.env?.findLast((variable) => variable.name === name);
  const unlessGiven = (variable: EnvVar & { name: string }): EnvVar =>
    (settings.env.has(variable.name) ? current(variable.name) : undefined) ?? variable;

  const plain = [
    { name: 'NODE_RANK', valueFrom: { fieldRef: { fieldPath: `metadata.annotations['${COMPLETION_INDEX}']` } } },
    { name: 'NNODES', value: String(count) },
    { name: 'MASTER_ADDR', value: firstRankAddress(nameOf(job)) },
    { ...(current('MASTER_PORT') ?? { value: TORCH_DEFAULT_PORT }), name: 'MASTER_PORT' },
  ].map(unlessGiven);
  const torch = plain.map((variable) => ({ ...variable, name: `PET_${variable.name}` }));
  const gpus = container.resources?.limits?.[GPU];
  if (gpus && (GPU in settings.limits || !current('PET_NPROC_PER_NODE'))) {
    torch.push({ name: 'PET_NPROC_PER_NODE', value: String(gpus) });
  }
  return [...plain, ...torch.map(unlessGiven)];
}

/** On the host's network, `ClusterFirst` (the default) means the node's DNS, which does not know the other ranks. */
export function withClusterDns(draft: Draft): Draft {
  const { job } = draft;
  const { template } = job.spec;
  const { hostNetwork, dnsPolicy } = template.spec;
  if (!job.metadata.annotations?.[MARK.nodes] || !hostNetwork || (dnsPolicy && dnsPolicy !== 'ClusterFirst'))
    return draft;
  const spec = { ...template.spec, dnsPolicy: 'ClusterFirstWithHostNet' };
  return { ...draft, job: { ...job, spec: { ...job.spec, template: { ...template, spec } } } };
}

export function headlessService(job: DraftJob): CoreObject {
  return {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name: nameOf(job), namespace: namespaceOf(job) },
    // Ranks resolve each other before they are ready. Before Kubernetes 1.27, pods have only the unprefixed label.
    spec: { clusterIP: 'None', publishNotReadyAddresses: true, selector: { 'job-name': nameOf(job) } },
  };
}
