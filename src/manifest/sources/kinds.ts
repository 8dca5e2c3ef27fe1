import { PARENT_KINDS, parentKindOf } from '../../kinds/parent-kinds.ts';
import { UserError } from '../../support/errors.ts';
import { listed } from '../../support/text.ts';
import type { JsonObject } from '../json.ts';

const CORE_KINDS = ['ConfigMap', 'Secret', 'Service', 'PersistentVolumeClaim', 'ServiceAccount'];

/** The kinds that a manifest may hold, each with its current apiVersion. */
const API_VERSIONS = new Map([
  ['Job', 'batch/v1'],
  ['CronJob', 'batch/v1'],
  ...PARENT_KINDS.map(({ kind, apiVersion }) => [kind, apiVersion] as const),
  ...CORE_KINDS.map((kind) => [kind, 'v1'] as const),
  ['Role', 'rbac.authorization.k8s.io/v1'],
  ['RoleBinding', 'rbac.authorization.k8s.io/v1'],
  ['ResourceClaim', 'resource.k8s.io/v1'],
  ['ResourceClaimTemplate', 'resource.k8s.io/v1'],
  ['NetworkPolicy', 'networking.k8s.io/v1'],
  ['PodDisruptionBudget', 'policy/v1'],
]);

/** Whether an object of this kind becomes a Job. */
export const isJobSource = ({ kind }: JsonObject): boolean => kind === 'Job' || kind === 'CronJob';

export function checkKind({ kind, apiVersion }: JsonObject, origin: string): void {
  if (typeof kind !== 'string') {
    throw new UserError(`${origin}: the object has no kind`, { nextStep: 'A Job has "kind: Job" at its top level.' });
  }
  const current = API_VERSIONS.get(kind);
  if (!current) {
    const kinds = listed([...API_VERSIONS.keys()], Infinity);
    throw new UserError(`${origin}: kjob does not create objects of kind "${kind}"`, {
      nextStep: `Create this one with kubectl apply, and leave it out here. kjob takes ${kinds}.`,
    });
  }
  // Which versions of a group exist depends on the server. A Job, and the core group, have only ever had one.
  // kjob knows the fields of one version of each parent.
  const mayDiffer = kind !== 'Job' && !parentKindOf({ kind }) && current.includes('/');
  const asV1 = typeof apiVersion === 'string' && apiVersion.replace(/\/v\d+((alpha|beta)\d+)?$/, '/v1');
  if ((mayDiffer ? asV1 : apiVersion) === current) return;
  const found = typeof apiVersion === 'string' ? `apiVersion "${apiVersion}"` : 'no apiVersion';
  throw new UserError(`${origin}: the ${kind} has ${found}`, { nextStep: `Use apiVersion ${current}.` });
}
