import { isUtf8 } from 'node:buffer';
import type { Result } from '../state/result.ts';

type RawJson = { rawJSON?: (text: string) => unknown; isRawJSON?: (value: unknown) => boolean };

/** Parsed if it is JSON, and else its text. Null where it is not whole, or not text. */
export function valueOf(result: Result): unknown {
  if (result.kind !== 'whole' || !isUtf8(result.bytes)) return null;
  const text = result.bytes.toString();
  // A double would round a 64-bit id, so keep its digits. Node 20 has no JSON.rawJSON, and rounds.
  const keepDigits = (_: string, value: unknown, context?: { source?: string }): unknown =>
    typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER && context?.source
      ? ((JSON as RawJson).rawJSON?.(context.source) ?? value)
      : value;
  try {
    return JSON.parse(text.replace(/^\ufeff/, ''), keepDigits);
  } catch {
    return text;
  }
}

/** The fields of a value that is a JSON object. */
export function fieldsOf(value: unknown): [string, unknown][] {
  const isObject = typeof value === 'object' && value && !Array.isArray(value) && !(JSON as RawJson).isRawJSON?.(value);
  return isObject ? Object.entries(value) : [];
}

/** Empty for a missing value. */
export const cellText = (value: unknown): string =>
  value === null || value === undefined ? '' : typeof value === 'string' ? value : JSON.stringify(value);
