import { resourceOf } from '../cluster/cluster.ts';
import { parentOf } from '../kinds/kinds.ts';
import { PARENT_KINDS } from '../kinds/parent-kinds.ts';
import { ANY_KIND, listParents, NO_KIND } from '../kinds/read-parents.ts';
import { nameOf } from '../objects/kubernetes.ts';
import type { Manifest } from '../objects/manifest.ts';
import { untilAborted } from '../support/abort.ts';
import type { App } from './app.ts';

/** The names that completion offers for a resource. Those of Jobs include their sweeps and parents. */
export async function listNames(app: App, resource: string): Promise<string[]> {
  // A credential plugin must not prompt while the user is typing.
  const { cluster, namespace } = await app.connect({ stdinTaken: true });
  const namesIn = (raw: unknown): string[] => {
    const object = raw as Manifest;
    const parent = resource === 'jobs' ? parentOf(object)?.name : undefined;
    return parent ? [nameOf(object), parent] : [nameOf(object)];
  };
  const ref = { resource, namespace: ['namespaces', 'resourceflavors'].includes(resource) ? undefined : namespace };
  const apiVersion = PARENT_KINDS.find(({ kind }) => resourceOf(kind) === resource)?.apiVersion;
  const lists = Promise.all([
    cluster.listAs(namesIn, { ...ref, apiVersion }, app.signal, 'never'),
    listParents(cluster, { ...(resource === 'jobs' ? ANY_KIND : NO_KIND), namespace }, app.signal),
  ]);
  const [{ items }, parents] = await untilAborted(lists, app.signal);
  return [...items.flat(), ...parents.map(nameOf)];
}
