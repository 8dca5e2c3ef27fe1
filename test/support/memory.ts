import { readFileSync } from 'node:fs';

/** A Linux process's resident memory in MB, now (`VmRSS`) or at its highest (`VmHWM`). 0 once it has ended. */
export function residentMegabytes(pid: number | undefined, field: 'VmRSS' | 'VmHWM'): number {
  try {
    const kibibytes = new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1];
    return (Number(kibibytes ?? 0) * 1024) / 1e6;
  } catch {
    return 0;
  }
}

export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;
