import type { Manifest } from '../objects/manifest.ts';
import type { Resource } from './draft.ts';
import { isObject, mapValues } from './json.ts';

const HIDDEN = '<redacted>';
/** To hide a shorter value would garble the message, and so give the value away. */
const SHORTEST_HIDDEN = 4;
const HARMLESS_FIELDS = ['apiVersion', 'kind', 'metadata', 'type', 'immutable'];

/** A Secret with its keys only. Misspelt fields are hidden too, and annotations, where tools keep whole copies. */
export function redacted(object: Manifest): Manifest {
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

/** A handler for `catch`. Admission webhooks and policies may quote the Secret that they refuse. */
export const rethrowRedacted =
  (object: Resource) =>
  (error: unknown): never => {
    if (object.kind !== 'Secret' || !(error instanceof Error)) throw error;
    const { message: serversWords } = error.cause instanceof Error ? error.cause : error;
    const hidden = spellingsOfValues(object).reduce((text, value) => text.replaceAll(value, HIDDEN), serversWords);
    error.message = error.message.replace(serversWords, () => hidden);
    throw error;
  };

/** The longest first, since one may hold another. */
function spellingsOfValues({ data, stringData }: Resource): string[] {
  const values = [
    ...Object.values(data ?? {}).map((value) => Buffer.from(value ?? '', 'base64')),
    ...Object.values(stringData ?? {}).map((value) => Buffer.from(value ?? '')),
  ];
  return values
    .flatMap((bytes) => [bytes.toString('base64'), String(bytes).trim(), JSON.stringify(String(bytes)).slice(1, -1)])
    .filter((spelling) => spelling.length >= SHORTEST_HIDDEN)
    .sort((a, b) => b.length - a.length);
}
