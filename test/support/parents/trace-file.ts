// A parent's trace has many changes to large objects, so its file holds each as a merge patch on the one before.
import { isDeepStrictEqual } from 'node:util';
import { mergePatch } from '../api-server/backend.ts';
import type { Json } from '../resources.ts';
import { type Change, readTrace, type Trace } from '../traces.ts';

export const parentTraceName = (scenario: string): string => `parents/${scenario}`;

export function readParentTrace(scenario: string): Trace {
  const trace = readTrace(parentTraceName(scenario));
  const latest = new Map<string, Json>();
  const changes = trace.changes.map((change) => {
    const { uid } = change.object.metadata;
    latest.set(uid, mergePatch(latest.get(uid), change.object));
    return { ...change, object: latest.get(uid) };
  });
  return { ...trace, changes };
}

export function asPatches(changes: Change[]): Change[] {
  const latest = new Map<string, Json>();
  return changes.map((change) => {
    const { uid } = change.object.metadata;
    const patch = difference(latest.get(uid), change.object);
    latest.set(uid, change.object);
    return { ...change, object: { ...patch, metadata: { ...patch.metadata, uid } } };
  });
}

function difference(before: Json, after: Json): Json {
  const isMap = (value: Json): boolean => typeof value === 'object' && value !== null && !Array.isArray(value);
  if (!isMap(before) || !isMap(after)) return after ?? null;
  const changed = Object.keys({ ...before, ...after }).filter((key) => !isDeepStrictEqual(before[key], after[key]));
  return Object.fromEntries(changed.map((key) => [key, difference(before[key], after[key])]));
}
