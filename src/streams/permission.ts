import type { Cluster } from '../cluster/cluster.ts';
import { isAllowed } from '../cluster/identity.ts';
import { ignoreError } from '../support/debug.ts';
import { UserError } from '../support/errors.ts';
import type { Subresource } from './protocol.ts';

const FIRST_MINOR_THAT_NEEDS_CREATE = 35;
const FEATURES = { exec: 'exec', attach: 'attach', portforward: 'port-forward' } as const;

/** For a command that creates a Job to open a stream into. Where the cluster cannot say, the stream itself will. */
export async function checkStreamPermission(
  cluster: Cluster,
  namespace: string,
  subresource: Subresource,
  signal: AbortSignal,
): Promise<void> {
  const resource = `pods/${subresource}`;
  const may = (verb: string): Promise<boolean | undefined> =>
    isAllowed(cluster, namespace, { group: '', resource, verb }, signal).catch(
      ignoreError(`check ${resource}`, signal),
    );
  const [mayGet, mayCreate] = await Promise.all([may('get'), may('create')]);
  if (mayGet === false) throw permissionError('get', subresource, namespace);
  if (mayCreate !== false) return;
  const minor = await cluster.serverMinor(signal).catch(ignoreError('get the version', signal));
  if ((minor ?? 0) >= FIRST_MINOR_THAT_NEEDS_CREATE) throw permissionError('create', subresource, namespace);
}

export function permissionError(verb: string, subresource: Subresource, namespace: string, cause?: unknown): UserError {
  const why =
    verb === 'get'
      ? 'A Role with create alone serves kubectl, but kjob uses a WebSocket, which needs get, and from Kubernetes 1.35 create too.'
      : 'From Kubernetes 1.35 a WebSocket needs both.';
  return new UserError(`you may not ${verb} pods/${subresource} in namespace ${namespace}`, {
    nextStep: `Ask for the verbs get and create on it. ${why} This prints a Role: kubectl kjob doctor -o yaml --with ${FEATURES[subresource]}`,
    cause,
  });
}
