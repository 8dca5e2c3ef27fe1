import type { Manifest } from '../objects/manifest.ts';
import type { CoreObject } from './draft.ts';
import { isObject, mapValues } from './json.ts';

const REDACTED = '<redacted>';
/** Redacting a shorter value would also hit ordinary words in the message, and so reveal it. */
const MIN_REDACTED_LENGTH = 4;
const PUBLIC_FIELDS = ['apiVersion', 'kind', 'metadata', 'type', 'immutable'];

/** Redacts a Secret's values. That includes misspelt fields, and annotations, where `kubectl apply` keeps a copy. */
export function redacted(object: Manifest): Manifest {
  if (object.kind !== 'Secret') return object;
  const hide = (value: unknown): unknown => (isObject(value) ? mapValues(value, () => REDACTED) : REDACTED);
  const fields = Object.entries(object).filter(([field, value]) => !PUBLIC_FIELDS.includes(field) && value != null);
  const annotations = object.metadata?.annotations;
  return {
    ...object,
    ...Object.fromEntries(fields.map(([field, value]) => [field, hide(value)])),
    ...(annotations && { metadata: { ...object.metadata, annotations: mapValues(annotations, () => REDACTED) } }),
  };
}

export function wasRedacted({ kind, data, stringData }: CoreObject): boolean {
  return kind === 'Secret' && Object.values({ ...data, ...stringData }).includes(REDACTED);
}

/**
 * Admission webhooks and policies may quote the Secret that they refuse. The message is redacted in place, so that the
 * error keeps its class.
 */
export function redactError(object: CoreObject, error: unknown): unknown {
  if (object.kind !== 'Secret' || !(error instanceof Error)) return error;
  const { message: serverMessage } = error.cause instanceof Error ? error.cause : error;
  const hidden = quotedForms(object).reduce((text, value) => text.replaceAll(value, REDACTED), serverMessage);
  error.message = error.message.replace(serverMessage, () => hidden);
  return error;
}

/** The forms in which a message may quote the values. Longest first, because one may contain another. */
function quotedForms({ data, stringData }: CoreObject): string[] {
  const values = [
    ...Object.values(data ?? {}).map((value) => Buffer.from(value ?? '', 'base64')),
    ...Object.values(stringData ?? {}).map((value) => Buffer.from(value ?? '')),
  ];
  return values
    .flatMap((bytes) => [bytes.toString('base64'), String(bytes).trim(), JSON.stringify(String(bytes)).slice(1, -1)])
    .filter((spelling) => spelling.length >= MIN_REDACTED_LENGTH)
    .sort((a, b) => b.length - a.length);
}
