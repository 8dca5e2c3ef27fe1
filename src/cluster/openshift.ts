import { noteIgnored } from '../support/debug.ts';
import type { Cluster } from './cluster.ts';
import { hasCode, rethrowExplained } from './errors.ts';

/** The API group of SecurityContextConstraints. Every user may read a group's discovery document. */
const SECURITY_GROUP = 'security.openshift.io';

export async function isOpenShift({ client }: Cluster, signal: AbortSignal): Promise<boolean> {
  const read = (): Promise<{ name?: string }> => client.json({ path: `/apis/${SECURITY_GROUP}`, signal });
  try {
    return (await client.retry(read, signal)).name === SECURITY_GROUP;
  } catch (error) {
    if (hasCode(error, 403)) noteIgnored(`discover ${SECURITY_GROUP}`, error);
    if (hasCode(error, 403, 404)) return false;
    return rethrowExplained({ verb: 'get', resource: 'the API groups', namespace: undefined })(error);
  }
}
