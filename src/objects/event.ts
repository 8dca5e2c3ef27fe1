import { timeOf, type KubeEvent } from './kubernetes.ts';

/** Events written through `events.k8s.io` have `eventTime` and `series` in place of the older fields. */
export function lastSeen(event: KubeEvent): number | undefined {
  return timeOf(
    event.series?.lastObservedTime ?? event.lastTimestamp ?? event.eventTime ?? event.metadata?.creationTimestamp,
  );
}

export const firstSeen = (event: KubeEvent): number | undefined => timeOf(event.firstTimestamp ?? event.eventTime);

/**
 * Timestamps have whole seconds. Ties are broken by the event's name, which ends in its creation time in nanoseconds.
 */
export function byLastSeen(a: KubeEvent, b: KubeEvent): number {
  const [first = '', second = ''] = [a.metadata?.name, b.metadata?.name].map((name) => name?.split('.').at(-1));
  return (lastSeen(a) ?? 0) - (lastSeen(b) ?? 0) || Number(first > second) - Number(first < second);
}

/** Keyed by the object's uid. */
export function groupByInvolvedObject(events: readonly KubeEvent[]): Map<string, KubeEvent[]> {
  const groups = new Map<string, KubeEvent[]>();
  for (const event of events) {
    const uid = event.involvedObject?.uid ?? '';
    if (!groups.get(uid)?.push(event)) groups.set(uid, [event]);
  }
  return groups;
}
