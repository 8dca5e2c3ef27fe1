import type { KubeObject } from '../objects/kubernetes.ts';
import type { Resource } from './draft.ts';
import { isObject, mapValues } from './json.ts';

const HIDDEN = '<redacted>';
const HARMLESS_FIELDS = ['apiVersion', 'kind', 'metadata', 'type', 'immutable'];

/** A Secret with its keys only. Misspelt fields are hidden too, and annotations, where tools keep whole copies. */
export function redacted(object: KubeObject): KubeObject {
  if (object.kind !== 'Secret') return object;
  const hide = (value: unknown): unknown => (isObject(value) ? mapValues(value, () => HIDDEN) : HIDDEN);
  const fields = Object.entries(object).filter(([field, value]) => !HARMLESS_FIELDS.includes(field) && value != null);
  const annotations = object.metadata?.annotations;
  return {
    ...object,
    ...Object.fromEntries(fields.map(([field, value]) => [field, hide(value)])),
    ...(annotations && { metadata: { ...object.metadata, annotations: mapValues(annotations, () => HIDDEN) } }),
  };
}

export function wasRedacted({ kind, data, stringData }: Resource): boolean {
  return kind === 'Secret' && Object.values({ ...data, ...stringData }).includes(HIDDEN);
}
