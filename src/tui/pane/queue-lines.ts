import { priorityClassesText } from '../../output/queue-table.ts';
import { quantityValue } from '../../objects/quantity.ts';
import type { QueueListing } from '../../queues/read.ts';
import type { QueueSummary, ResourceSummary } from '../../queues/summary.ts';
import { amountsText, byFlavor, compareResources, failedReadsText, freeText } from '../../queues/text.ts';
import { listed } from '../../support/text.ts';
import { ACCENT, BOLD, DIM, GOOD, PLAIN, WARNING } from '../theme.ts';
import { stackedBar } from './bar.ts';
import { span, type Spans } from './spans.ts';
import type { DocumentLine } from './viewport.ts';

const MAX_HOLDERS = 20;
const LEGEND = [span('█', ACCENT), span(' this queue  ', DIM), span('▒', ACCENT), span(' other queues  ░ free', DIM)];

/** The queues page: each LocalQueue, with a bar for each resource of each flavor. */
export function queueLines(listing: QueueListing, options: { withNamespace: boolean; width: number }): DocumentLine[] {
  const { items, priorityClasses, failedReads } = listing;
  const resources = items.flatMap((queue) => queue.resources);
  const widest = (texts: string[]): number => texts.reduce((max, text) => Math.max(max, text.length), 0) + 2;
  const flavorWidth = widest(['held by', ...resources.map(({ flavor }) => flavor)]);
  const nameWidth = widest(resources.map(({ name }) => name));
  const barWidth = Math.max(8, Math.min(40, options.width - flavorWidth - nameWidth - 32));
  const label = (text: string): Spans => [span(`  ${text.padEnd(flavorWidth)}`, text === 'held by' ? DIM : PLAIN)];
  const queues = items.flatMap((queue): DocumentLine[] => {
    const bars = [...byFlavor(queue)].flatMap(([flavor, ofFlavor]) =>
      ofFlavor
        .toSorted((a, b) => compareResources(a.name, b.name))
        .map((resource, index) => ({
          gutter: [...label(index === 0 ? flavor : ''), span(resource.name.padEnd(nameWidth), DIM)],
          content: [
            ...quotaBar(resource, barWidth),
            span(`free: ${freeText(resource)}`),
            span(borrowText(resource), DIM),
          ],
        })),
    );
    const holders = (queue.holders ?? []).map(
      ({ name, resources: held }) =>
        `${name} (${amountsText(held.map((each) => [each.name, each.used])).split(', ')[0]})`,
    );
    const heldBy =
      holders.length > 0 ? [{ gutter: label('held by'), content: [span(listed(holders, MAX_HOLDERS))] }] : [];
    return [line(heading(queue, options.withNamespace)), ...bars, ...heldBy, line([])];
  });
  const notes = [
    items.length === 0 && 'There are no LocalQueues here.',
    !!priorityClasses?.length && priorityClassesText(priorityClasses),
    ...failedReadsText(failedReads),
  ];
  const legend = resources.some(({ quota }) => quota !== null) ? [line(LEGEND)] : [];
  return [...queues, ...legend, ...notes.flatMap((note) => (note ? line([span(note, DIM)]) : []))];
}

/** For the header: the scarcest resource of each flavor. Empty where no quota is known. */
export function freeQuota({ items }: QueueListing): Spans[] {
  // LocalQueues of one ClusterQueue have the same quota.
  const queues = [...new Map(items.toReversed().map((queue) => [queue.clusterQueue, queue])).values()].reverse();
  return queues.flatMap((queue) => {
    const flavors = [...byFlavor(queue)];
    return flavors.flatMap(([flavor, resources]): Spans[] => {
      const [first] = resources.toSorted((a, b) => compareResources(a.name, b.name));
      if (!first || first.free === null) return [];
      const name = flavors.length > 1 ? `${queue.name}/${flavor}` : queue.name;
      const unit = first.name.replace(/^.*\//, '').replace(/^gpu$/, 'GPUs').replace(/^cpu$/, 'CPU');
      const isFree = queue.message === null && Boolean(quantityValue(first.free));
      return [
        [
          span(`${name} `),
          span(freeText(first).replace(/(?= \(|$)/, ` ${unit}`), isFree ? GOOD : WARNING),
          span(queue.message ? ` (${queue.state})` : '', WARNING),
        ],
      ];
    });
  });
}

const line = (content: Spans): DocumentLine => ({ gutter: [], content });

function heading(queue: QueueSummary, withNamespace: boolean): Spans {
  const { name, namespace, clusterQueue, cohort, admitted, pending, message } = queue;
  const counts = [admitted !== null && `${admitted} admitted`, pending !== null && `${pending} pending`];
  return [
    span(withNamespace ? `${namespace}/${name}` : name, BOLD),
    span(`  ${counts.filter(Boolean).join(', ')}`),
    span(`  ClusterQueue ${clusterQueue ?? 'unknown'}${cohort ? `, cohort ${cohort}` : ''}`, DIM),
    span(message ? `  ${message}` : '', WARNING),
  ];
}

/** Nothing where the quota is unknown, since an empty bar would say that all is free. */
function quotaBar(resource: ResourceSummary, width: number): Spans {
  const [quota = 0, free, used = 0, lent = 0] = [resource.quota, resource.free, resource.used, resource.lent].map(
    (quantity) => quantityValue(quantity ?? ''),
  );
  if (free === undefined) return [];
  const own = Math.min(used, quota - free);
  const parts = [
    { weight: own, bar: '█', style: ACCENT },
    { weight: quota - free - own + lent, bar: '▒', style: ACCENT },
    { weight: free - lent, bar: '░', style: DIM },
  ];
  return [...(quota > 0 ? stackedBar(parts, width) : [span(' '.repeat(width))]), span('  ')];
}

const borrowText = ({ borrowable }: ResourceSummary): string =>
  quantityValue(borrowable ?? '') ? `, can borrow ${borrowable}` : '';
