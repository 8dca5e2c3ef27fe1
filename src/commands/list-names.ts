import { parentOf } from '../kinds/kinds.ts';
import { nameOf } from '../objects/kubernetes.ts';
import type { Manifest } from '../objects/manifest.ts';
import { untilAborted } from '../support/abort.ts';
import type { App } from './app.ts';

/** The names that completion offers for a resource. Those of Jobs include their sweeps. */
export async function listNames(app: App, resource: string): Promise<string[]> {
  // A credential plugin must not prompt while the user is typing.
  const { cluster, namespace } = await app.connect({ stdinTaken: true });
  const namesIn = (raw: unknown): string[] => {
    const object = raw as Manifest;
    const parent = resource === 'jobs' ? parentOf(object)?.name : undefined;
    return parent ? [nameOf(object), parent] : [nameOf(object)];
  };
  const ref = { resource, namespace: ['namespaces', 'resourceflavors'].includes(resource) ? undefined : namespace };
  const { items } = await untilAborted(cluster.listAs(namesIn, ref, app.signal, 'never'), app.signal);
  return items.flat();
}
