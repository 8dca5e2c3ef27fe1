import { quantityValue } from '../objects/quantity.ts';
import { amountText } from '../state/flavor-text.ts';
import { groupBy } from '../support/group-by.ts';
import { listed } from '../support/text.ts';
import type { FailedRead, QueuePermission } from './read.ts';
import type { QueueSummary, ResourceSummary } from './summary.ts';

const BINARY_UNITS = ['Ki', 'Mi', 'Gi', 'Ti', 'Pi'];

/** A quantity of up to four digits as it is. A longer one is rounded down, so that no more is promised than is free. */
export function shortQuantity(resource: string, quantity: string): string {
  const value = quantityValue(quantity);
  if (value === undefined) return quantity;
  if (quantity.endsWith('m') && value >= 1) return String(value);
  if (!/\d{5}/.test(quantity) || !/^(memory|ephemeral-storage|hugepages-.*)$/.test(resource)) return quantity;
  const power = Math.min(Math.floor(Math.log2(value) / 10), BINARY_UNITS.length);
  return `${Math.floor((value / 1024 ** power) * 10) / 10}${BINARY_UNITS[power - 1] ?? ''}`;
}

export const isNonZero = (quantity: string | null): quantity is string => Boolean(quantityValue(quantity ?? '0'));

/** `1 of 8`, `3 of 8 (2 lent)`, `0 of 8 (1 borrowed)` or `unknown (7 used)`. */
export function freeText({ name, used, quota, free, lent, borrowed }: ResourceSummary): string {
  const short = (quantity: string): string => shortQuantity(name, quantity);
  if (free === null || quota === null) return used === null ? 'unknown' : `unknown (${short(used)} used)`;
  const note = isNonZero(lent) ? ` (${short(lent)} lent)` : isNonZero(borrowed) ? ` (${short(borrowed)} borrowed)` : '';
  return `${short(free)} of ${short(quota)}${note}`;
}

/** `2 GPUs, 500m CPU`, without those that are 0. */
export function amountsText(amounts: readonly (readonly [resource: string, quantity: string | null])[]): string {
  return amounts
    .toSorted(([a], [b]) => compareResources(a, b))
    .flatMap(([name, quantity]) => (isNonZero(quantity) ? amountText(name, shortQuantity(name, quantity)) : []))
    .join(', ');
}

/** Accelerators first, since they are what runs out; then CPU, memory and the rest. */
export function compareResources(a: string, b: string): number {
  const rank = (name: string): number =>
    name.endsWith('/gpu') ? 0 : name.includes('/') ? 1 : name === 'cpu' ? 2 : name === 'memory' ? 3 : 4;
  return rank(a) - rank(b) || Number(a > b) - Number(a < b);
}

/** The resources of each flavor, in the queue's order. */
export const byFlavor = ({ resources }: QueueSummary): Map<string, ResourceSummary[]> =>
  groupBy(resources, ({ flavor }) => flavor);

const UNKNOWN_WITHOUT: Record<QueuePermission, string> = {
  'get clusterqueues': 'quota',
  'list clusterqueues': 'what is lent or can be borrowed',
  'list cohorts': 'what is lent or can be borrowed',
  'list workloads': 'who holds quota or waits in a stopped queue',
  'list workloadpriorityclasses': 'the priority classes',
};

/** One line for the reads that were forbidden, and one for those that failed otherwise. */
export function failedReadsText(failedReads: readonly FailedRead[]): string[] {
  const order = Object.keys(UNKNOWN_WITHOUT);
  const sorted = failedReads.toSorted((a, b) => order.indexOf(a.permission) - order.indexOf(b.permission));
  return [...groupBy(sorted, ({ isForbidden }) => isForbidden)].map(([isForbidden, reads]) => {
    const permissions = listed(reads.map(({ permission }) => permission));
    const unknown = listed(reads.map(({ permission }) => UNKNOWN_WITHOUT[permission]));
    return isForbidden
      ? `cannot show ${unknown}; ask an administrator to let you ${permissions}, as in: kubectl kjob doctor -o yaml --with queues`
      : `cannot show ${unknown}: the request to ${permissions} failed, and -v says why`;
  });
}
