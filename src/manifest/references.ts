import type { DraftPod } from './draft.ts';
import { isObject } from './json.ts';

export type Reference = { kind: 'ConfigMap' | 'Secret' | 'Service'; name: string };

const inContainers = (path: string): string[] => [`containers.${path}`, `initContainers.${path}`];

/** The fields in which a pod references other objects. A path applies to every item of a list. */
const PATHS: Record<Reference['kind'], string[]> = {
  ConfigMap: [
    'volumes.configMap.name',
    'volumes.projected.sources.configMap.name',
    ...inContainers('env.valueFrom.configMapKeyRef.name'),
    ...inContainers('envFrom.configMapRef.name'),
  ],
  Secret: [
    'volumes.secret.secretName',
    'volumes.projected.sources.secret.name',
    'imagePullSecrets.name',
    ...inContainers('env.valueFrom.secretKeyRef.name'),
    ...inContainers('envFrom.secretRef.name'),
  ],
  Service: ['subdomain'],
};

export function referencesOf(pod: DraftPod): Reference[] {
  const found = new Map<string, Reference>();
  mapReferences(pod, (reference) => {
    found.set(`${reference.kind}/${reference.name}`, reference);
    return reference.name;
  });
  return [...found.values()];
}

/** Unchanged parts of the result are shared with `pod`. */
export function mapReferences(pod: DraftPod, rename: (reference: Reference) => string): DraftPod {
  let result: unknown = pod;
  for (const [kind, paths] of Object.entries(PATHS) as [Reference['kind'], string[]][]) {
    for (const path of paths) result = mapAt(result, path.split('.'), (name) => rename({ kind, name }));
  }
  return result as DraftPod;
}

function mapAt(value: unknown, path: string[], change: (name: string) => string): unknown {
  if (Array.isArray(value)) {
    const items = value.map((item) => mapAt(item, path, change));
    return items.every((item, index) => item === value[index]) ? value : items;
  }
  const key = path[0];
  if (key === undefined) return typeof value === 'string' ? change(value) : value;
  if (!isObject(value) || value[key] == null) return value;
  const field = mapAt(value[key], path.slice(1), change);
  return field === value[key] ? value : { ...value, [key]: field };
}
