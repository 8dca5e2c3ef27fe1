/** What the metrics API last measured. CPU is an average over its interval, and memory is the working set. */
export type Usage = { cpuCores: number; memoryBytes: number };

export type PodUsage = Usage & { pod: string };

/** One reading of a Job's running pods. `at` is in milliseconds of the epoch. */
export type UsageSample = { at: number; pods: PodUsage[]; total: Usage };

export function totalUsage(parts: readonly Usage[]): Usage {
  const sum = (name: keyof Usage): number => parts.reduce((total, part) => total + part[name], 0);
  // The API counts in nanocores, so any further digits are rounding errors.
  return { cpuCores: Math.round(sum('cpuCores') * 1e9) / 1e9, memoryBytes: Math.round(sum('memoryBytes')) };
}

/** The highest CPU and the highest memory, which may come from different parts. */
export function highestUsage(parts: readonly Usage[]): Usage {
  const max = (name: keyof Usage): number => parts.reduce((highest, part) => Math.max(highest, part[name]), 0);
  return { cpuCores: max('cpuCores'), memoryBytes: max('memoryBytes') };
}
