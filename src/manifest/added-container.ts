import type { ContainerSpec } from '../objects/manifest.ts';
import { quantityValue } from '../objects/quantity.ts';
import { allContainers, type DraftPod } from './draft.ts';

export const HELPER_IMAGE = 'busybox:1.35';
/** For an added container in a `runAsNonRoot` pod, since the helper image's own user is root. */
const NOBODY = 65534;
/** The two resources that decide the QoS class, and that a ResourceQuota can require of every container. */
const QOS_RESOURCES = ['cpu', 'memory'] as const;
const SIDECAR_LIMITS = { cpu: '250m', memory: '64Mi' };
/** Here the limits are requested too, and count against the quota. */
const GUARANTEED_SIDECAR = { cpu: '100m', memory: '64Mi' };

/** The user's container that an added one serves, in its pod. */
export type Served = { pod: DraftPod; container: ContainerSpec };

/**
 * The security context and resources of a container that kjob adds. With them the pod keeps its QoS class, and passes
 * the same admission checks. `assignsUserIds`: the cluster chooses the user id, and refuses a fixed one.
 */
export function addedContainerFields(
  role: 'init' | 'sidecar',
  served: Served,
  assignsUserIds: boolean,
): Pick<ContainerSpec, 'resources' | 'securityContext'> {
  return {
    resources: role === 'init' ? initResources(served) : sidecarResources(served),
    securityContext: securityContextFor(served, assignsUserIds),
  };
}

/** Whether `addedContainerFields` chose the user id of a container in this pod. */
export function hasAddedUserId(pod: DraftPod): boolean {
  return allContainers(pod).some(
    ({ name, securityContext }) => name?.startsWith('kjob-') && securityContext?.runAsUser === NOBODY,
  );
}

/** Whether the containers make the pod Guaranteed. Resources on the pod itself take that decision from them. */
export function isGuaranteedByContainers(pod: DraftPod): boolean {
  const isGuaranteed = ({ resources }: ContainerSpec): boolean =>
    QOS_RESOURCES.every((name) => {
      const limit = amountOf(resources?.limits?.[name]);
      // A request defaults to its limit.
      return limit > 0 && amountOf(resources?.requests?.[name] ?? resources?.limits?.[name]) === limit;
    });
  return !pod.resources && allContainers(pod).every(isGuaranteed);
}

/** A pod needs the larger of an init container's resources and its containers', so a copy costs nothing. */
function initResources({ container: { resources } }: Served): ContainerSpec['resources'] {
  const pick = (amounts: Record<string, string> | undefined): Record<string, string> | undefined =>
    nonEmpty(Object.entries(amounts ?? {}).filter(([name]) => Object.hasOwn(SIDECAR_LIMITS, name)));
  const [requests, limits] = [pick(resources?.requests), pick(resources?.limits)];
  return (requests ?? limits) && { requests, limits };
}

/**
 * A sidecar's requests add to the pod's, which may exactly fill a quota or a node. So they are zero, unless that would
 * cost the pod its QoS class. It names the same resources as the main container, to fit the same ClusterQueue.
 */
function sidecarResources({ pod, container: { resources } }: Served): ContainerSpec['resources'] {
  if (isGuaranteedByContainers(pod)) return { requests: { ...GUARANTEED_SIDECAR }, limits: { ...GUARANTEED_SIDECAR } };
  const named = QOS_RESOURCES.filter((name) => name in { ...resources?.requests, ...resources?.limits });
  const limited = named.filter((name) => resources?.limits?.[name] != null);
  // A limit of zero means none, and leaves the pod BestEffort.
  const limitOf = (name: 'cpu' | 'memory'): string =>
    amountOf(resources?.limits?.[name]) > 0 ? SIDECAR_LIMITS[name] : '0';
  const requests = nonEmpty(named.map((name) => [name, '0']));
  return requests && { requests, limits: nonEmpty(limited.map((name) => [name, limitOf(name)])) };
}

/** A copy of the served container's, so that both can read each other's files. */
function securityContextFor({ pod, container }: Served, assignsUserIds: boolean): ContainerSpec['securityContext'] {
  const { privileged: _privileged, ...own } = container.securityContext ?? {};
  const { runAsNonRoot, runAsUser } = { ...pod.securityContext, ...own };
  const security = runAsNonRoot && runAsUser == null && !assignsUserIds ? { ...own, runAsUser: NOBODY } : own;
  return Object.keys(security).length > 0 ? security : undefined;
}

const amountOf = (quantity: string | undefined): number => quantityValue(quantity ?? 0) ?? 0;

const nonEmpty = (entries: [string, string][]): Record<string, string> | undefined =>
  entries.length > 0 ? Object.fromEntries(entries) : undefined;
