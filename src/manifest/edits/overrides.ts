import { nameOf, namespaceOf } from '../../objects/kubernetes.ts';
import { UserError } from '../../support/errors.ts';
import { MAX_DEPTH } from '../../yaml/limits.ts';
import type { DraftJob } from '../draft.ts';
import { isObject, type JsonObject } from '../json.ts';
import { asDraftJob } from '../sources/schema.ts';

/** The lists whose items are matched by a field, as in a strategic merge patch. */
const MERGE_KEYS = new Map([
  ...['containers', 'initContainers', 'volumes', 'env', 'imagePullSecrets'].map((list) => [list, 'name'] as const),
  ['volumeMounts', 'mountPath'],
]);

/** Like a JSON merge patch, except that the lists in `MERGE_KEYS` are merged instead of replaced. */
export function applyOverrides(job: DraftJob, overrides: JsonObject): DraftJob {
  const result = asDraftJob(merge(job, overrides, '', 0), '--overrides');
  const identity = (object: DraftJob): string =>
    [object.apiVersion, object.kind, namespaceOf(object), nameOf(object)].join();
  if (identity(result) === identity(job)) return result;
  throw new UserError("--overrides cannot change the Job's apiVersion, kind, name or namespace", {
    nextStep: 'Give the name as NAME and the namespace with -n.',
  });
}

function merge(target: unknown, patch: unknown, field: string, depth: number): unknown {
  if (depth > MAX_DEPTH) {
    throw new UserError(`--overrides is nested more than ${MAX_DEPTH} deep`, {
      nextStep: 'Check that it is part of a Job.',
    });
  }
  if (Array.isArray(patch)) return mergeList(Array.isArray(target) ? target : [], patch, field, depth);
  if (!isObject(patch)) return patch;
  const fields = new Map(Object.entries(isObject(target) ? target : {}));
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) fields.delete(key);
    else fields.set(key, merge(fields.get(key), value, key, depth + 1));
  }
  return Object.fromEntries(fields);
}

function mergeList(target: unknown[], patch: unknown[], field: string, depth: number): unknown[] {
  const key = MERGE_KEYS.get(field);
  const items = key && patch.length > 0 ? [...target] : [];
  for (const item of patch) {
    const found = key && isObject(item) ? items.findIndex((old) => isObject(old) && old[key] === item[key]) : -1;
    const at = found < 0 ? items.length : found;
    items[at] = merge(items[at], item, '', depth + 1);
  }
  return items;
}
