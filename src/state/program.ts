import { withoutLogWrapper } from '../objects/claim-log.ts';
import { mainContainerOf } from '../objects/job.ts';
import { isAddedContainer } from '../objects/marks.ts';
import { containersOf } from '../objects/pod.ts';
import { quantityValue } from '../objects/quantity.ts';
import { withoutCredentials } from './credentials.ts';
import type { JobReport, PodRequests } from './report.ts';
import type { Snapshot } from './snapshot.ts';

/** `nvidia.com/gpu`, `amd.com/gpu`, `gpu.intel.com/i915`, and NVIDIA's shared and partitioned GPUs. */
const GPU_RESOURCE = /\/gpu(\.shared)?$|^gpu\.intel\.com\/(i915|xe)$|^nvidia\.com\/mig-/;

/** What the Job runs. Variables are left out, and `$(NAME)` is not expanded, since either may hold a secret. */
export function programOf({ job, pods }: Snapshot): Pick<JobReport, 'image' | 'command' | 'requests'> {
  const template = job.spec?.template?.spec;
  const mainName = mainContainerOf(job);
  const main = template?.containers?.find(({ name }) => name === mainName) ?? template?.containers?.[0];
  // The kubelet passes `$$` on as `$`.
  const command = [...withoutLogWrapper(main?.command ?? []), ...(main?.args ?? [])].map((text) =>
    text.replaceAll('$$', '$'),
  );
  return {
    image: main?.image ?? null,
    command: withoutCredentials(command),
    // A LimitRange's defaults and injected sidecars show only in a pod.
    requests: requestsOf(pods.at(-1)?.pod.spec ?? template),
  };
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
