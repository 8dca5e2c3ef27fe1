import type { ChalkInstance } from 'chalk';
import type { QueueListing } from '../queues/read.ts';
import type { QueueSummary, ResourceSummary } from '../queues/summary.ts';
import { amountsText, byFlavor, compareResources, freeText } from '../queues/text.ts';
import { listed, printable } from '../support/text.ts';
import { table, type Cell } from './table.ts';

const MAX_HOLDERS = 5;

export type QueueTableOptions = { wide: boolean; withNamespace: boolean; noHeaders: boolean; colors: ChalkInstance };

/** One row for each flavor of each queue. What is counted for the whole queue is in its first row only. */
export function queueTable(queues: readonly QueueSummary[], options: QueueTableOptions): string[] {
  const { wide, withNamespace, noHeaders, colors } = options;
  const names = [...new Set(queues.flatMap(({ resources }) => resources.map(({ name }) => name)))];
  const columns = names.sort(compareResources).map((name) => ({ name, header: `${labelOf(name, names)} FREE` }));
  const hasProblem = queues.some(({ message }) => message !== null);
  const rows = queues.flatMap((queue) => {
    const flavors: [string, ResourceSummary[]][] = queue.resources.length > 0 ? [...byFlavor(queue)] : [['', []]];
    return flavors.map(([flavor, resources], index): Record<string, Cell> => {
      const once = (cell: Cell): Cell => (index === 0 ? cell : '');
      const free = columns.map(({ name, header }): [string, string] => {
        const resource = resources.find((candidate) => candidate.name === name);
        return [header, resource ? freeText(resource) : '-'];
      });
      return {
        ...(withNamespace && { NAMESPACE: queue.namespace }),
        QUEUE: queue.name,
        FLAVOR: flavor || '-',
        ...Object.fromEntries(free),
        PENDING: once(String(queue.pending ?? 'unknown')),
        ADMITTED: once(String(queue.admitted ?? 'unknown')),
        ...(wide && wideCells(queue, flavor, resources)),
        ...(hasProblem && { STATE: once(stateCell(queue, colors)) }),
      };
    });
  });
  return table(rows, { noHeaders });
}

export function priorityClassesText(classes: QueueListing['priorityClasses']): string {
  const each = classes?.map(({ name, value }) => `${name} (${value ?? 'unknown'})`);
  return printable(`Priority classes: ${each ? each.join(', ') || 'none' : 'unknown'}`);
}

/** `GPU` for `nvidia.com/gpu`, unless another vendor's is there too. */
function labelOf(resource: string, all: readonly string[]): string {
  const short = (name: string): string => name.replace(/^.*\//, '');
  const isAmbiguous = all.some((other) => other !== resource && short(other) === short(resource));
  return (isAmbiguous ? resource : short(resource)).toUpperCase();
}

function stateCell({ state, message }: QueueSummary, colors: ChalkInstance): Cell {
  return message === null ? (state ?? 'unknown') : { text: message, paint: colors.yellow };
}

function wideCells(queue: QueueSummary, flavor: string, resources: readonly ResourceSummary[]): Record<string, Cell> {
  const amounts = (field: 'used' | 'borrowable'): string =>
    resources.some((resource) => resource[field] === null)
      ? 'unknown'
      : amountsText(resources.map((resource) => [resource.name, resource[field]])) || '-';
  const knowsCohort = resources.every(({ quota }) => quota !== null);
  return {
    CLUSTERQUEUE: queue.clusterQueue ?? 'unknown',
    COHORT: queue.cohort ?? (knowsCohort ? '-' : 'unknown'),
    USED: amounts('used'),
    'CAN BORROW': amounts('borrowable'),
    'HELD BY': holdersText(queue, flavor),
  };
}

/** Each with its share of the scarcest resource only, to keep the row short. */
function holdersText({ holders }: QueueSummary, flavor: string): string {
  const each = holders?.flatMap(({ kind, name, resources }) => {
    const held = resources.filter((resource) => resource.flavor === flavor);
    const [share] = amountsText(held.map((resource) => [resource.name, resource.used])).split(', ');
    return share ? `${kind === 'Job' ? '' : `${kind.toLowerCase()}/`}${name} (${share})` : [];
  });
  return each ? listed(each, MAX_HOLDERS) || '-' : 'unknown';
}
