import { ignoreError } from '../support/debug.ts';
import type { Cluster } from './cluster.ts';

/** The name that the cluster knows this user by. Servers before 1.28 do not say. */
export async function whoAmI(cluster: Cluster, signal: AbortSignal): Promise<string | undefined> {
  const body = { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' };
  const request = { method: 'POST', path: `/apis/${body.apiVersion}/selfsubjectreviews`, body, signal } as const;
  const send = (): Promise<{ status?: { userInfo?: { username?: string } } }> => cluster.client.json(request);
  return (await cluster.client.retryBriefly(send, signal).catch(ignoreError('look up your user name', signal)))?.status
    ?.userInfo?.username;
}

export type Permission = { group: string; resource: string; verb: string };

export async function isAllowed(
  cluster: Cluster,
  namespace: string | undefined,
  permission: Permission,
  signal: AbortSignal,
): Promise<boolean> {
  const [resource, subresource] = permission.resource.split('/');
  const resourceAttributes = { ...permission, namespace, resource, subresource };
  const body = { apiVersion: 'authorization.k8s.io/v1', kind: 'SelfSubjectAccessReview', spec: { resourceAttributes } };
  const request = { method: 'POST', path: `/apis/${body.apiVersion}/selfsubjectaccessreviews`, body, signal } as const;
  const review = await cluster.client.retry(
    () => cluster.client.json<{ status?: { allowed?: boolean } }>(request),
    signal,
  );
  return review.status?.allowed === true;
}
