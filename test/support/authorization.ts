import { randomBytes } from 'node:crypto';
import { type Rule, rule } from './rules.ts';
import type { NamespaceAdmin } from './cluster.ts';
import { until } from './until.ts';

export type Subject = { user: string } | { groups: string[] };

/** A rule that no other Role has. Once it is in force, so is the Role that carries it. */
export const markerRule = (): Rule => rule('example.com', [`marker-${randomBytes(4).toString('hex')}`], ['get']);

/** The authorizer reads Roles and RoleBindings from a cache, so a change takes effect a moment after it is written. */
export async function untilAllowed(
  stage: NamespaceAdmin,
  subject: Subject,
  { apiGroups, resources, verbs }: Rule,
): Promise<void> {
  const resourceAttributes = {
    namespace: stage.namespace,
    group: apiGroups[0],
    resource: resources[0],
    verb: verbs[0],
  };
  const review = { spec: { ...subject, resourceAttributes } };
  const path = '/apis/authorization.k8s.io/v1/subjectaccessreviews';
  await until(async () => (await stage.cluster.api('POST', path, review)).status.allowed);
}
