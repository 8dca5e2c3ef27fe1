import type { Cluster } from '../cluster/cluster.ts';
import { nameOf, uidOf, type KubeObject } from '../objects/kubernetes.ts';
import { noteIgnored } from '../support/debug.ts';

/** A rollback follows Ctrl-C or `--timeout` too, so it has a time limit of its own. */
export const ROLLBACK_TIMEOUT_MS = 5000;

/** Deletes what this run has created. Resolves to whether the server agreed. */
export async function rollBack(cluster: Cluster, resource: string, object: KubeObject): Promise<boolean> {
  // Without the reply to its create, it cannot be told from someone else's object of the same name.
  if (!uidOf(object)) return false;
  try {
    await cluster.delete(resource, object, cluster.clock.timeout(ROLLBACK_TIMEOUT_MS));
    return true;
  } catch (error) {
    noteIgnored(`delete ${resource}/${nameOf(object)}`, error);
    return false;
  }
}
