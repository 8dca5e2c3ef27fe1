import { timeOf, type KubeEvent } from './kubernetes.ts';

/** Events written through `events.k8s.io` have `eventTime` and `series` in place of the older fields. */
export function lastSeen(event: KubeEvent): number | undefined {
  return timeOf(
    event.series?.lastObservedTime ?? event.lastTimestamp ?? event.eventTime ?? event.metadata?.creationTimestamp,
  );
}

export const firstSeen = (event: KubeEvent): number | undefined => timeOf(event.firstTimestamp ?? event.eventTime);

/** Times have whole seconds; an event's name ends in the nanosecond of its first sighting. */
export function byLastSeen(a: KubeEvent, b: KubeEvent): number {
  const [first = '', second = ''] = [a.metadata?.name, b.metadata?.name].map((name) => name?.split('.').at(-1));
  return (lastSeen(a) ?? 0) - (lastSeen(b) ?? 0) || Number(first > second) - Number(first < second);
}
