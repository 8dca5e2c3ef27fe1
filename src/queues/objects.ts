import { listOf, number, record, text, texts, type TypeOf } from '../objects/shape.ts';

const metadata = record(texts('name', 'namespace'));
const conditions = listOf(record(texts('type', 'status', 'reason', 'message')));
/** The server stores a quantity as it was written, which may be as a number. */
const quantity = (value: unknown): string | undefined => (typeof value === 'number' ? String(value) : text(value));
const usage = listOf(record({ name: text, resources: listOf(record({ name: text, total: quantity })) }));
const quota = record({ name: text, nominalQuota: quantity, borrowingLimit: quantity, lendingLimit: quantity });
const resourceGroups = listOf(record({ flavors: listOf(record({ name: text, resources: listOf(quota) })) }));

/** v1beta1 has `flavorUsage`, and v1beta2 `flavorsUsage`. */
export const localQueueShape = record({
  metadata,
  spec: record(texts('clusterQueue', 'stopPolicy')),
  status: record({
    conditions,
    pendingWorkloads: number,
    admittedWorkloads: number,
    flavorUsage: usage,
    flavorsUsage: usage,
  }),
});

/** v1beta1 has `cohort`, and v1beta2 `cohortName`. */
export const clusterQueueShape = record({
  metadata,
  spec: record({ ...texts('cohort', 'cohortName', 'stopPolicy'), resourceGroups }),
  status: record({ conditions, flavorsReservation: usage }),
});

/** v1alpha1 has `parent`, and later versions `parentName`. */
export const cohortShape = record({ metadata, spec: record({ ...texts('parent', 'parentName'), resourceGroups }) });

export const priorityClassShape = record({ metadata, value: number });

export type LocalQueueObject = TypeOf<typeof localQueueShape>;
export type ClusterQueueObject = TypeOf<typeof clusterQueueShape>;
export type CohortObject = TypeOf<typeof cohortShape>;
export type ResourceQuota = TypeOf<typeof quota>;

/** Kueue counts each resource of each flavor apart. */
export type FlavorResource = { flavor: string; name: string };

export const cohortOf = ({ spec }: ClusterQueueObject): string | undefined =>
  spec?.cohortName || spec?.cohort || undefined;

export const parentCohortOf = ({ spec }: CohortObject): string | undefined =>
  spec?.parentName || spec?.parent || undefined;

export const isStopped = ({ spec }: LocalQueueObject | ClusterQueueObject): boolean =>
  (spec?.stopPolicy ?? 'None') !== 'None';

/** In the order in which Kueue tries the flavors. */
export function quotasOf({ spec }: ClusterQueueObject | CohortObject): (FlavorResource & ResourceQuota)[] {
  return flatten((spec?.resourceGroups ?? []).flatMap(({ flavors }) => flavors ?? []));
}

/** Undefined until Kueue has written it. */
export function usageOf({ status }: LocalQueueObject): (FlavorResource & { total?: string })[] | undefined {
  const flavors = status?.flavorsUsage ?? status?.flavorUsage;
  return flavors && flatten(flavors);
}

/** Undefined until Kueue has written it. */
export function reservationsOf({ status }: ClusterQueueObject): (FlavorResource & { total?: string })[] | undefined {
  return status?.flavorsReservation && flatten(status.flavorsReservation);
}

export function findResource<T extends FlavorResource>(
  items: readonly T[] | undefined,
  { flavor, name }: FlavorResource,
): T | undefined {
  return items?.find((item) => item.flavor === flavor && item.name === name);
}

function flatten<T extends { name?: string }>(flavors: { name?: string; resources?: T[] }[]): (T & FlavorResource)[] {
  return flavors.flatMap(({ name: flavor = '', resources }) =>
    (resources ?? []).map((resource) => ({ ...resource, flavor, name: resource.name ?? '' })),
  );
}
