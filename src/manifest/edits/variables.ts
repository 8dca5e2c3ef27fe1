import { nameOf, namespaceOf } from '../../objects/kubernetes.ts';
import type { Edit, EnvVar } from '../draft.ts';
import { ownedName } from '../names.ts';
import type { JobSettings } from '../settings/settings.ts';
import type { Variables } from '../settings/variables.ts';

/**
 * Escapes `text` against the kubelet's variable expansion, which rewrites `$$` and `$(NAME)`, and corrupts a multi-byte
 * character after a single `$`.
 */
export const escapeExpansion = (text: string): string => text.replace(/\$(?=[$(\u0080-\uffff])/g, '$$$$');

export const literalEnvVar = (name: string, value: string): EnvVar => ({ name, value: escapeExpansion(value) });

/** `$(NAME)` can reference only earlier variables, so an existing one keeps its position and new ones go first. */
export function withVariables(env: EnvVar[] | undefined, variables: EnvVar[]): EnvVar[] {
  const byName = new Map(variables.map((variable) => [variable.name, variable]));
  const existing = new Set(env?.map(({ name }) => name));
  return [
    ...variables.filter(({ name }) => !existing.has(name)),
    ...(env ?? []).map((variable) => byName.get(variable.name) ?? variable),
  ];
}

export function editVariables(edit: Edit, { env, secretEnv, envFrom }: JobSettings): void {
  const { container } = edit;
  const plain = [...env].filter(([name]) => !secretEnv.has(name)).map(([name, value]) => literalEnvVar(name, value));
  const variables = [...plain, ...storeSecrets(edit, secretEnv)];
  if (variables.length > 0) container.env = withVariables(container.env, variables);
  for (const { kind, name } of envFrom) {
    (container.envFrom ??= []).push(kind === 'Secret' ? { secretRef: { name } } : { configMapRef: { name } });
  }
}

function storeSecrets({ job, owned }: Edit, secrets: Variables): EnvVar[] {
  if (secrets.size === 0) return [];
  const metadata = { name: ownedName(nameOf(job), 'env'), namespace: namespaceOf(job) };
  // A copy of an earlier Job may already have the Secret.
  let secret = owned.find((object) => object.kind === 'Secret' && nameOf(object) === metadata.name);
  if (!secret) owned.push((secret = { apiVersion: 'v1', kind: 'Secret', metadata, type: 'Opaque' }));
  const encoded = [...secrets].map(([key, value]) => [key, Buffer.from(value).toString('base64')] as const);
  secret.data = { ...secret.data, ...Object.fromEntries(encoded) };
  return encoded.map(([key]) => ({ name: key, valueFrom: { secretKeyRef: { name: metadata.name, key } } }));
}
