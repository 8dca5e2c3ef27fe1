import type { Manifest } from '../objects/manifest.ts';
import { quantityValue } from '../objects/quantity.ts';
import type { CoreObject } from './draft.ts';
import { isObject, mapValues, withoutKeys } from './json.ts';
import { isPolicy, policyDifference } from './policy-difference.ts';

const ZERO_IS_SIGNIFICANT = ['automountServiceAccountToken', 'spec.storageClassName'];

/**
 * The path of the first field in which `existing` differs from `planned`, such as `data.url`, or undefined. It never
 * includes a value, which may be secret. Extra fields in `existing` count as server defaults, except in data and
 * selectors.
 */
export function companionDifference(planned: Manifest, existing: Manifest): string | undefined {
  if (isPolicy(planned)) return policyDifference(planned, existing);
  const [wanted, found] = [comparable(planned), comparable(existing)];
  // A controller fills in the data of a service account's token.
  const exactMaps = wanted.type === 'kubernetes.io/service-account-token' ? [] : (['data', 'binaryData'] as const);
  for (const field of exactMaps) {
    const key = differingKey(wanted[field], found[field]);
    if (key !== undefined) return `${field}.${key}`;
  }
  if (planned.kind === 'Service') {
    if (differingKey(wanted.spec?.selector, found.spec?.selector) !== undefined) return 'spec.selector';
    if ((wanted.spec?.clusterIP === 'None') !== (found.spec?.clusterIP === 'None')) return 'spec.clusterIP';
  }
  return firstMismatch(wanted, found, '');
}

function comparable({ apiVersion: _version, kind, metadata, stringData, ...fields }: CoreObject): CoreObject {
  // Cloud workload identity is configured in a service account's annotations.
  if (kind === 'ServiceAccount') {
    const annotations = withoutKeys(metadata?.annotations, ['kubectl.kubernetes.io/last-applied-configuration']);
    return { ...fields, metadata: { annotations } };
  }
  const encoded = (map: Record<string, string | null> | undefined, from: BufferEncoding): Record<string, string> =>
    mapValues(map ?? {}, (value) => Buffer.from(value ?? '', from).toString('base64'));
  if (kind === 'ConfigMap') {
    return { data: encoded(fields.data, 'utf8'), binaryData: encoded(fields.binaryData, 'base64') };
  }
  if (kind !== 'Secret') return fields;
  return { type: fields.type || 'Opaque', data: { ...encoded(fields.data, 'base64'), ...encoded(stringData, 'utf8') } };
}

function differingKey(
  a: Record<string, string> | undefined,
  b: Record<string, string> | undefined,
): string | undefined {
  return Object.keys({ ...a, ...b }).find((key) => a?.[key] !== b?.[key]);
}

function firstMismatch(wanted: unknown, found: unknown, path: string): string | undefined {
  if (Array.isArray(wanted)) {
    const items: unknown[] = Array.isArray(found) ? found : [];
    // Controllers add their own entries to a service account's lists.
    const mayGrow = path === 'secrets' || path === 'imagePullSecrets';
    const isMet = wanted.every((item) => items.some((candidate) => firstMismatch(item, candidate, path) === undefined));
    return isMet && (mayGrow || items.length === wanted.length) ? undefined : path;
  }
  if (isObject(wanted)) {
    const fields = isObject(found) ? found : {};
    const unmet = Object.keys(wanted).map((key) =>
      firstMismatch(wanted[key], fields[key], path ? `${path}.${key}` : key),
    );
    return unmet.find((field) => field !== undefined);
  }
  if (wanted === found || wanted == null) return undefined;
  // The server omits a zero value, or replaces it with the default.
  if (!wanted && !ZERO_IS_SIGNIFICANT.includes(path) && (wanted !== false || found === undefined)) return undefined;
  const isSameSize = path.endsWith('.storage') && sizeOf(wanted) !== undefined && sizeOf(wanted) === sizeOf(found);
  return isSameSize ? undefined : path;
}

function sizeOf(value: unknown): number | undefined {
  return typeof value === 'string' || typeof value === 'number' ? quantityValue(value) : undefined;
}
