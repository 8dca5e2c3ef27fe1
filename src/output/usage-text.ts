import type { PodRequests } from '../state/report.ts';
import type { Usage } from '../state/usage.ts';
import { counted, formatBytes } from '../support/text.ts';

/** `61.3Mi`, `8Gi`: a quantity that `--memory` takes. */
export const formatMemory = (bytes: number): string => formatBytes(bytes).replace(/ (\wi)?B$/, '$1');

/** `4`, `0.9`, `0.003`. */
export const formatCores = (cores: number): string =>
  String(Number(cores.toFixed(cores >= 10 ? 1 : cores >= 0.1 ? 2 : 3)));

const coresText = (cores: number): string => `${formatCores(cores)} ${formatCores(cores) === '1' ? 'core' : 'cores'}`;

/** `1 GPU, 4 cores, 8Gi memory`. Empty where nothing is requested. */
export function requestsText({ gpus, cpuCores, memoryBytes }: PodRequests): string {
  return [
    gpus > 0 && counted(gpus, 'GPU'),
    cpuCores && coresText(cpuCores),
    memoryBytes && `${formatMemory(memoryBytes)} memory`,
  ]
    .filter(Boolean)
    .join(', ');
}

/** `3.1Gi of 8Gi memory, 0.9 of 4 cores`, against the requests of that many pods. */
export function usageText(used: Usage, { cpuCores, memoryBytes }: PodRequests, podCount = 1): string {
  const memory = `${formatMemory(used.memoryBytes)}${memoryBytes ? ` of ${formatMemory(memoryBytes * podCount)}` : ''}`;
  const cpu = cpuCores
    ? `${formatCores(used.cpuCores)} of ${coresText(cpuCores * podCount)}`
    : coresText(used.cpuCores);
  return `${memory} memory, ${cpu}`;
}
