import { isRecord } from '../objects/shape.ts';

/** The fields of a part of a manifest. None where it is absent, or no object. */
export const fieldsOf = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {});

/** Without the fields that are undefined or empty lists. Undefined if none is left. */
export function withoutEmpty(fields: Record<string, unknown>): Record<string, unknown> | undefined {
  const kept = Object.entries(fields).filter(([, value]) => (Array.isArray(value) ? value.length > 0 : value != null));
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}
