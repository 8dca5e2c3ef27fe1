import { withoutLogWrapper } from '../objects/claim-log.ts';
import { effectiveParallelism, mainContainerOf } from '../objects/job.ts';
import { owningJobUid, type Job } from '../objects/kubernetes.ts';
import { isAddedContainer } from '../objects/marks.ts';
import { containersOf } from '../objects/pod.ts';
import { quantityValue } from '../objects/quantity.ts';
import { withoutTerminalWait } from '../objects/terminal.ts';
import { latestChildren } from './children.ts';
import { withoutCredentials } from './credentials.ts';
import { isLive } from './pod-history.ts';
import type { JobReport, PodRequests } from './report.ts';
import type { Snapshot } from './snapshot.ts';

/** `nvidia.com/gpu`, `amd.com/gpu`, `gpu.intel.com/i915`, and NVIDIA's shared and partitioned GPUs. */
const GPU_RESOURCE = /\/gpu(\.shared)?$|^gpu\.intel\.com\/(i915|xe)$|^nvidia\.com\/mig-/;

/** What the Job runs. Variables are left out, and `$(NAME)` is not expanded, since either may hold a secret. */
export function programOf(snapshot: Snapshot): Pick<JobReport, 'image' | 'command' | 'requests'> {
  const { job, pods } = snapshot;
  const template = job.spec?.template?.spec;
  const mainName = mainContainerOf(job);
  const main = template?.containers?.find(({ name }) => name === mainName) ?? template?.containers?.[0];
  // The kubelet passes `$$` on as `$`.
  const command = [...withoutTerminalWait(withoutLogWrapper(main?.command ?? [])), ...(main?.args ?? [])].map((text) =>
    text.replaceAll('$$', '$'),
  );
  return {
    image: main?.image ?? null,
    command: withoutCredentials(command),
    // A LimitRange's defaults and injected sidecars show only in a pod.
    requests: job.parent
      ? combineRequests(snapshot, (max, amount) => Math.max(max, amount))
      : requestsOf(pods.at(-1)?.pod.spec ?? template),
  };
}

/** Of all of a parent's pods together, since its groups can differ. */
export const totalRequestsOf = (snapshot: Snapshot): PodRequests =>
  combineRequests(snapshot, (sum, amount, podCount) => sum + amount * podCount);

function combineRequests(
  snapshot: Snapshot,
  add: (soFar: number, amount: number, podCount: number) => number,
): PodRequests {
  const ofJob = (job: Job): { requests: PodRequests; podCount: number } => ({
    requests: requestsOf(job.spec?.template?.spec),
    podCount: effectiveParallelism(job),
  });
  const withoutJobs = snapshot.pods.filter((history) => isLive(history) && !owningJobUid(history.pod));
  const known = [
    ...latestChildren(snapshot).map(({ job }) => ofJob(job)),
    ...withoutJobs.map(({ pod }) => ({ requests: requestsOf(pod.spec), podCount: 1 })),
  ];
  const groups = known.length > 0 ? known : [ofJob(snapshot.job)];
  const combined = (field: keyof PodRequests): number =>
    groups.reduce((soFar, { requests, podCount }) => add(soFar, requests[field] ?? 0, podCount), 0);
  const cpuCores = Math.round(combined('cpuCores') * 1000) / 1000;
  return { cpuCores: cpuCores || null, memoryBytes: combined('memoryBytes') || null, gpus: combined('gpus') };
}

function requestsOf(spec: Parameters<typeof containersOf>[0]['spec']): PodRequests {
  const requests: PodRequests = { cpuCores: null, memoryBytes: null, gpus: 0 };
  for (const { name, role, spec: container } of containersOf({ spec })) {
    if (role === 'init' || isAddedContainer(name)) continue;
    // A request defaults to its limit.
    const amounts = { ...container.resources?.limits, ...container.resources?.requests };
    for (const [resource, quantity] of Object.entries(amounts)) {
      const amount = quantityValue(quantity);
      if (!amount) continue;
      if (resource === 'cpu') requests.cpuCores = Math.round(((requests.cpuCores ?? 0) + amount) * 1000) / 1000;
      else if (resource === 'memory') requests.memoryBytes = Math.ceil((requests.memoryBytes ?? 0) + amount);
      else if (GPU_RESOURCE.test(resource)) requests.gpus += amount;
    }
  }
  return requests;
}
