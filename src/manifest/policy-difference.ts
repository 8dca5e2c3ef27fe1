import type { Manifest } from '../objects/manifest.ts';
import { quantityValue } from '../objects/quantity.ts';
import { isObject, mapValues, type JsonObject } from './json.ts';

/** Fields that mean the same as their absence, and that the server fills in or leaves out. */
const DEFAULTS: JsonObject = {
  protocol: 'TCP',
  allocationMode: 'ExactCount',
  count: 1,
  operator: 'Equal',
  adminAccess: false,
};
/** These hold the user's own keys, in which nothing is defaulted. */
const OPAQUE_FIELDS = ['matchLabels', 'labels', 'annotations', 'parameters'];
/** Lists whose order means nothing. That of a claim's requests does. */
const UNORDERED_FIELDS =
  /^(rules|verbs|apiGroups|resources|resourceNames|subjects|policyTypes|ingress|egress|ports|from|to|except|matchExpressions|values)$/;

/**
 * For each kind that grants, allows or claims something, the fields that say what. One more field in the existing
 * object, such as a rule's `resourceNames`, changes its meaning, so these are compared in both directions.
 */
const MEANINGS = new Map<string, (object: JsonObject & Manifest) => JsonObject>([
  ['Role', ({ rules }) => ({ rules })],
  ['RoleBinding', bindingMeaning],
  ['NetworkPolicy', networkPolicyMeaning],
  ['PodDisruptionBudget', ({ spec }) => ({ spec })],
  ['ResourceClaim', ({ spec }) => ({ spec })],
  ['ResourceClaimTemplate', ({ spec }) => ({ spec })],
]);

export const isPolicy = ({ kind = '' }: Manifest): boolean => MEANINGS.has(kind);

/** The path of the first field in which two objects of such a kind differ, or undefined. */
export function policyDifference(planned: Manifest, existing: Manifest): string | undefined {
  const meaningOf = (object: Manifest): unknown => normalized(MEANINGS.get(planned.kind ?? '')?.({ ...object }), '');
  return firstDifference(meaningOf(planned), meaningOf(existing), []);
}

/** The server derives each `apiGroup` from the kind, and a service account is by default in the binding's namespace. */
function bindingMeaning({ roleRef, subjects, metadata }: JsonObject & Manifest): JsonObject {
  const identity = (reference: unknown): JsonObject => {
    const { kind, name, namespace } = isObject(reference) ? reference : {};
    return { kind, name, namespace: kind === 'ServiceAccount' ? namespace || metadata?.namespace : undefined };
  };
  return { roleRef: identity(roleRef), subjects: Array.isArray(subjects) ? subjects.map(identity) : subjects };
}

function networkPolicyMeaning(policy: JsonObject): JsonObject {
  const { podSelector, policyTypes, ...spec } = isObject(policy['spec']) ? policy['spec'] : {};
  const defaultTypes = hasItems(spec['egress']) ? ['Ingress', 'Egress'] : ['Ingress'];
  return {
    spec: { ...spec, podSelector: podSelector ?? {}, policyTypes: hasItems(policyTypes) ? policyTypes : defaultTypes },
  };
}

const hasItems = (list: unknown): boolean => Array.isArray(list) && list.length > 0;

/** Sorts the keys, and leaves out what is empty or a default. Undefined where nothing is left. */
function normalized(value: unknown, field: string, isOpaque = false): unknown {
  if (Array.isArray(value)) {
    // An empty rule allows everything, and an empty API group is the core one.
    const items = value.map((item) => (isObject(item) ? (normalized(item, '', isOpaque) ?? {}) : (item as unknown)));
    if (!isOpaque && UNORDERED_FIELDS.test(field)) items.sort((a, b) => compare(JSON.stringify(a), JSON.stringify(b)));
    return items.length > 0 ? items : undefined;
  }
  if (!isObject(value)) {
    return value == null || (!isOpaque && (value === '' || value === DEFAULTS[field])) ? undefined : value;
  }
  // A device's capacity, which the server rewrites: 1024Mi becomes 1Gi.
  const object = field === 'requests' ? mapValues(value, (amount) => quantityValue(String(amount))) : value;
  const fields = Object.keys(object)
    .sort()
    .map((key) => [key, normalized(object[key], key, isOpaque || OPAQUE_FIELDS.includes(field))] as const)
    .filter(([, inner]) => inner !== undefined);
  // An empty selector matches everything, and an absent one nothing.
  return fields.length > 0 || /selector$/i.test(field) ? Object.fromEntries(fields) : undefined;
}

const compare = (a: string, b: string): number => Number(a > b) - Number(a < b);

function firstDifference(a: unknown, b: unknown, path: string[]): string | undefined {
  if (JSON.stringify(a) === JSON.stringify(b)) return undefined;
  const [left, right] = [a ?? {}, b ?? {}];
  if (!isObject(left) || !isObject(right)) return path.join('.');
  const differences = Object.keys({ ...left, ...right }).map((key) =>
    firstDifference(left[key], right[key], [...path, key]),
  );
  return differences.find((difference) => difference !== undefined) ?? path.join('.');
}
