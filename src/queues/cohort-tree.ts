import { nameOf } from '../objects/kubernetes.ts';
import { quantityValue } from '../objects/quantity.ts';
import { groupBy } from '../support/group-by.ts';
import {
  cohortOf,
  findResource,
  parentCohortOf,
  quotasOf,
  reservationsOf,
  type ClusterQueueObject,
  type CohortObject,
  type FlavorResource,
} from './objects.ts';

/** A ClusterQueue or a cohort, for one resource of one flavor. An unknown amount is NaN, and so is any sum with it. */
type QuotaNode = {
  /** Its own quota, and what its children lend to it. */
  quota: number;
  used: number;
  borrowingLimit: number;
  lendingLimit: number;
};

/** Says what a ClusterQueue could get from its cohort, by the rules of Kueue's scheduler. */
export class CohortTree {
  readonly #cohorts: ReadonlyMap<string, CohortObject>;
  readonly #queuesByCohort: ReadonlyMap<string | undefined, ClusterQueueObject[]>;
  readonly #cohortsByParent: ReadonlyMap<string | undefined, CohortObject[]>;
  readonly #nodes = new Map<string, QuotaNode>();

  /** Needs every ClusterQueue and every Cohort. A cohort that is only named has no quota of its own, and no parent. */
  constructor(clusterQueues: readonly ClusterQueueObject[], cohorts: readonly CohortObject[]) {
    this.#cohorts = new Map(cohorts.map((cohort) => [nameOf(cohort), cohort]));
    this.#queuesByCohort = groupBy(clusterQueues, cohortOf);
    this.#cohortsByParent = groupBy(cohorts, parentCohortOf);
  }

  /** The most that the queue could admit now with no preemption, borrowing included. Undefined if that is unknown. */
  available(queue: ClusterQueueObject, resource: FlavorResource): number | undefined {
    const ancestors = this.#ancestorsOf(queue);
    if (!ancestors) return undefined;
    const [root, ...descendants] = [...ancestors.map((name) => this.#cohort(name, resource)), leaf(queue, resource)];
    const available = descendants.reduce(
      (inParent, node) => {
        const unusedInParent = lendable(node) - usedInParent(node);
        return Math.max(0, kept(node) - node.used) + Math.min(inParent, unusedInParent + node.borrowingLimit);
      },
      root ? root.quota - root.used : NaN,
    );
    return Number.isNaN(available) ? undefined : Math.max(0, available);
  }

  /** From the root down. Undefined for a cycle, in which Kueue admits nothing. */
  #ancestorsOf(queue: ClusterQueueObject): string[] | undefined {
    const names = new Set<string>();
    for (let name = cohortOf(queue); name !== undefined; name = parentCohortOf(this.#cohorts.get(name) ?? {})) {
      if (names.has(name)) return undefined;
      names.add(name);
    }
    return [...names].reverse();
  }

  #cohort(name: string, resource: FlavorResource): QuotaNode {
    const key = JSON.stringify([name, resource.flavor, resource.name]);
    const known = this.#nodes.get(key);
    if (known) return known;
    const children = [
      ...(this.#queuesByCohort.get(name) ?? []).map((queue) => leaf(queue, resource)),
      ...(this.#cohortsByParent.get(name) ?? []).map((cohort) => this.#cohort(nameOf(cohort), resource)),
    ];
    const own = limitsOf(this.#cohorts.get(name) ?? {}, resource);
    const node = {
      ...own,
      quota: children.reduce((sum, child) => sum + lendable(child), own.quota),
      used: children.reduce((sum, child) => sum + usedInParent(child), 0),
    };
    this.#nodes.set(key, node);
    return node;
  }
}

/** The quota that a lending limit withholds from the parent. */
const kept = ({ quota, lendingLimit }: QuotaNode): number => Math.max(0, quota - lendingLimit);
const lendable = (node: QuotaNode): number => node.quota - kept(node);
const usedInParent = (node: QuotaNode): number => Math.max(0, node.used - kept(node));

function leaf(queue: ClusterQueueObject, resource: FlavorResource): QuotaNode {
  const hasQuota = findResource(quotasOf(queue), resource) !== undefined;
  return { ...limitsOf(queue, resource), used: hasQuota ? (reservedIn(queue, resource) ?? NaN) : 0 };
}

/** What all namespaces together hold. Undefined until Kueue has counted this resource. */
export function reservedIn(queue: ClusterQueueObject, resource: FlavorResource): number | undefined {
  const reservation = findResource(reservationsOf(queue), resource);
  return reservation && quantityValue(reservation.total ?? '0');
}

function limitsOf(object: ClusterQueueObject | CohortObject, resource: FlavorResource): Omit<QuotaNode, 'used'> {
  const { nominalQuota, borrowingLimit, lendingLimit } = findResource(quotasOf(object), resource) ?? {};
  const valueOf = (text: string | undefined, ifAbsent: number): number =>
    text === undefined ? ifAbsent : (quantityValue(text) ?? NaN);
  return {
    quota: valueOf(nominalQuota, 0),
    borrowingLimit: valueOf(borrowingLimit, Infinity),
    lendingLimit: valueOf(lendingLimit, Infinity),
  };
}
