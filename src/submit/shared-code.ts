import { manifestRefOf, type Cluster } from '../cluster/cluster.ts';
import { hasCode, rethrowExplained } from '../cluster/errors.ts';
import { withoutChunkData } from '../manifest/code.ts';
import type { Plan } from '../manifest/plan.ts';
import { pointOf } from '../objects/job.ts';
import { nameOf, namespaceOf, uidOf } from '../objects/kubernetes.ts';
import type { JobManifest, Manifest } from '../objects/manifest.ts';
import { createOrAddOwner, ownerReferenceTo } from './add-owner.ts';
import { dryRunCreate } from './create.ts';
import { sendWithProgress } from './upload-progress.ts';

/** Each new owner rewrites the list of all of them, and an object in etcd holds about 8,000. */
const POINTS_PER_ANCHOR = 250;

/**
 * The one copy of a sweep's code. The points own an empty ConfigMap, the anchor, which owns the chunks. If they owned
 * the chunks themselves, each point would write all of the code to etcd again.
 */
export class SharedCode {
  readonly #cluster: Cluster;
  readonly #onNotice: (message: string) => void;
  /** The uids of the anchors that are known to own every chunk. */
  readonly #complete = new Set<string>();

  constructor(cluster: Cluster, onNotice: (message: string) => void) {
    this.#cluster = cluster;
    this.#onNotice = onNotice;
  }

  /** Keeps the chunks for as long as the Job exists. Uploads those that are absent, or have gone with earlier points. */
  async addOwner(chunks: readonly Manifest[], job: JobManifest, signal: AbortSignal): Promise<void> {
    const cluster = this.#cluster;
    if (!chunks[0]) return;
    const anchor = await createOrAddOwner(cluster, anchorFor(chunks[0], job), ownerReferenceTo(job), signal);
    if (this.#complete.has(uidOf(anchor))) return;
    const send = (chunk: Manifest): Promise<Manifest> =>
      createOrAddOwner(cluster, chunk, ownerReferenceTo(anchor), signal);
    await sendWithProgress(chunks, send, { clock: cluster.clock, onNotice: this.#onNotice });
    this.#complete.add(uidOf(anchor));
  }
}

/** Rejects, before any point exists, if the user may not do what `SharedCode` does. */
export async function checkSharedCode(cluster: Cluster, { jobs }: Plan, signal: AbortSignal): Promise<void> {
  const chunk = jobs[0]?.shared?.[0];
  if (!chunk) return;
  const ref = manifestRefOf(anchorFor(chunk, jobs[0]?.job ?? {}));
  await dryRunCreate(cluster, withoutChunkData(chunk), signal);
  await cluster.get(ref, signal).catch(rethrowExplained({ ...ref, verb: 'get' }));
  // The server checks the permission before it looks for the object.
  await cluster.patch(ref, {}, signal, { dryRun: true }).catch((error: unknown) => {
    if (!hasCode(error, 404)) rethrowExplained({ ...ref, verb: 'patch' })(error);
  });
}

function anchorFor(chunk: Manifest, job: JobManifest): Manifest {
  const group = Math.floor((pointOf(job)?.index ?? 0) / POINTS_PER_ANCHOR);
  const name = nameOf(chunk).replace(/\d+$/, `anchor-${group}`);
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace: namespaceOf(chunk) } };
}
