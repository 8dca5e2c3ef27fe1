import { nameOf } from '../../objects/kubernetes.ts';
import type { PodSpec } from '../../objects/manifest.ts';
import { quantityValue } from '../../objects/quantity.ts';
import { mountOf, type ClaimUsers } from './claim-users.ts';

const RESOURCES = ['cpu', 'memory'] as const;
/** For a namespace that demands limits. The checksum of a copy takes about one core for 500 MB/s. */
const LIMITS = { cpu: '500m', memory: '128Mi' };

export type HelperIdentity = Pick<
  NonNullable<PodSpec['securityContext']>,
  'runAsUser' | 'runAsGroup' | 'runAsNonRoot' | 'fsGroup' | 'supplementalGroups' | 'seLinuxOptions'
>;
type Amounts = Partial<Record<(typeof RESOURCES)[number], string>>;

/** What differs between the helper Jobs that kjob may try for one claim. */
export type HelperSettings = {
  identity: HelperIdentity;
  /** The pod that `identity` is a copy of. */
  identityFrom: string | undefined;
  node: string | undefined;
  tolerations: PodSpec['tolerations'];
  queue: string | undefined;
  requests: Amounts;
  limits: Amounts;
};

export type HelperChoices = { queue?: string; runAsUser?: number; fsGroup?: number };

/**
 * It requests nothing, so it fits a full node, a full queue and any ClusterQueue's resources. A LimitRange adds its own
 * defaults. It is the same user as the pods that wrote the files, else root.
 */
export function firstSettings(claim: string, { node, model }: ClaimUsers, choices: HelperChoices): HelperSettings {
  const container = model?.spec?.containers?.find(({ name }) => name === mountOf(model, claim)?.container);
  const { runAsUser, runAsGroup, runAsNonRoot, fsGroup, supplementalGroups, seLinuxOptions } = {
    ...model?.spec?.securityContext,
    ...container?.securityContext,
  };
  const isCopied = choices.runAsUser === undefined;
  return {
    identity: {
      ...(isCopied ? { runAsUser, runAsGroup, runAsNonRoot } : { runAsUser: choices.runAsUser }),
      fsGroup: choices.fsGroup ?? fsGroup,
      supplementalGroups,
      // A volume is relabelled for the pod that mounts it, which would lock out one with another level.
      seLinuxOptions,
    },
    identityFrom: model && isCopied && runAsUser ? nameOf(model) : undefined,
    node,
    tolerations: model?.spec?.tolerations,
    queue: choices.queue,
    requests: {},
    limits: {},
  };
}

export const isNonRoot = ({ runAsUser, runAsNonRoot }: HelperIdentity): boolean => Boolean(runAsUser || runAsNonRoot);

/** Settings that answer the message with which the Job or its pod was refused. They are equal where none does. */
export function settingsAfterRefusal(settings: HelperSettings, refusal: string): HelperSettings {
  const { identity } = settings;
  if (/PodSecurity|non-?root|runAsUser|as root/i.test(refusal) && !isNonRoot(identity)) {
    return { ...settings, identity: { ...identity, runAsUser: undefined, runAsNonRoot: true } };
  }
  const [requests, limits] = [{ ...settings.requests }, { ...settings.limits }];
  // What follows is the quota's use and size, which may name other resources.
  const demand = refusal.replace(/, used: .*/, '');
  const isPolicy =
    /denied/.test(demand) && /\b(limits?|requests?)\b/i.test(demand.replace(/denied (the )?request/, ''));
  for (const name of RESOURCES) {
    const bound = (kind: string): string | undefined =>
      new RegExp(`${kind} ${name} usage per \\w+ is ([\\d.]*\\d[a-zA-Z]*)`).exec(demand)?.[1];
    const [min, max] = [bound('minimum'), bound('maximum')];
    const hasRatio = demand.includes(`${name} max limit to request ratio`);
    const needsLimit = isPolicy || hasRatio || max !== undefined || demand.includes(`limits.${name}`);
    if (needsLimit) limits[name] ??= LIMITS[name];
    if (needsLimit || new RegExp(`quota.*[ ,.]${name}\\b`).test(demand)) requests[name] ??= '0';
    if (max && isAbove(limits[name], max)) limits[name] = max;
    if (min) requests[name] = min;
    if (isAbove(requests[name], limits[name])) limits[name] = requests[name];
    if (hasRatio) requests[name] = limits[name];
  }
  return { ...settings, requests, limits };
}

const isAbove = (amount: string | undefined, bound: string | undefined): boolean =>
  (quantityValue(amount ?? 0) ?? 0) > (quantityValue(bound ?? '') ?? Infinity);
