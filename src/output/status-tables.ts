import type { QueueUsage } from '../state/queue-usage.ts';
import type { IndexGroup, JobReport } from '../state/report.ts';
import { formatIndexRanges } from '../support/index-ranges.ts';
import { counted } from '../support/text.ts';
import { restartsCell } from './cells.ts';
import { table } from './table.ts';
import { formatCores, formatMemory } from './usage-text.ts';

const MAX_ROWS = 12;
const MAX_HOLDERS = 8;

/** What is in use in each flavor, and then who holds it. */
export function queueTables({ resources, holders }: QueueUsage): string[] {
  const used = resources.map(({ flavor, resource, used, quota }) => ({
    FLAVOR: flavor,
    RESOURCE: resource,
    'IN USE': used,
    QUOTA: quota ?? 'unknown',
  }));
  const shown = holders.slice(0, MAX_HOLDERS);
  const names = [...new Set(shown.flatMap(({ usage }) => Object.keys(usage)))].sort();
  const held = shown.map(({ name, usage }) => ({
    'RESERVED BY': name,
    ...Object.fromEntries(names.map((resource) => [resource.toUpperCase(), usage[resource] ?? '0'])),
  }));
  return [
    ...(used.length > 0 ? table(used) : []),
    ...(held.length > 0 ? table(held) : []),
    ...(holders.length > MAX_HOLDERS ? [`and ${holders.length - MAX_HOLDERS} more, shown by -o json`] : []),
  ];
}

export function indexTable({ indexes }: JobReport): string[] {
  const hidden = indexes.length - MAX_ROWS;
  const more = hidden > 0 ? [`and ${counted(hidden, 'more group')}, shown by -o json`] : [];
  return indexes.length > 0 ? [...table(indexes.slice(0, MAX_ROWS).map(indexRow), { dropEmpty: true }), ...more] : [];
}

function indexRow({ outcome, count, ranges, cause }: IndexGroup): Record<string, string> {
  return {
    OUTCOME: outcome,
    COUNT: String(count),
    INDEXES: formatIndexRanges(ranges, MAX_ROWS),
    WHY: cause ?? '',
  };
}

export function podTable({ pods, indexes, message }: JobReport, width: number | undefined): string[] {
  if (pods.length === 0 || (indexes.length > 0 && pods.length > MAX_ROWS)) return [];
  const rows = pods.slice(-MAX_ROWS).map((pod) => ({
    NAME: pod.name,
    PHASE: pod.deleted && pod.phase === 'Running' ? 'Terminating' : (pod.phase ?? 'Unknown'),
    NODE: pod.node ?? '',
    RESTARTS: restartsCell(pod),
    CPU: pod.usage && pods.length > 1 ? formatCores(pod.usage.cpuCores) : '',
    MEMORY: pod.usage && pods.length > 1 ? formatMemory(pod.usage.memoryBytes) : '',
    WHY: pod.message ?? '',
  }));
  const more = pods.length > MAX_ROWS ? [`and ${pods.length - MAX_ROWS} older ones`] : [];
  // A cause is cut to the terminal only if the page has it in full above.
  const isRepeated = rows.every(({ WHY }) => message.includes(WHY));
  return [...table(rows, { dropEmpty: true, width: isRepeated ? width : undefined }), ...more];
}
