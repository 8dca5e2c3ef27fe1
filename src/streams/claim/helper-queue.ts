import type { Cluster } from '../../cluster/cluster.ts';
import { nameOf } from '../../objects/kubernetes.ts';
import { ignoreError } from '../../support/debug.ts';
import { UserError } from '../../support/errors.ts';
import { listed } from '../../support/text.ts';
import type { PodManifest } from './claim-users.ts';

/** Kueue puts this on the pods that it has admitted. */
const POD_QUEUE_LABEL = 'kueue.x-k8s.io/local-queue-name';

/** For a namespace where every Job needs a queue: that of the pod that uses the claim, else the first. */
export async function chooseQueue(
  cluster: Cluster,
  namespace: string,
  model: PodManifest | undefined,
  signal: AbortSignal,
): Promise<string> {
  const queues = await listQueues(cluster, namespace, signal);
  const used = model?.metadata?.labels?.[POD_QUEUE_LABEL];
  const queue = used && queues?.includes(used) !== false ? used : queues?.[0];
  if (queue) return queue;
  throw new UserError(`every Job in namespace ${namespace} needs a queue, and none was found for the helper Job`, {
    nextStep: 'Name one with --queue.',
  });
}

/** Refuses a queue that is known not to exist. */
export async function checkQueue(
  cluster: Cluster,
  namespace: string,
  queue: string | undefined,
  signal: AbortSignal,
): Promise<void> {
  const queues = queue && (await listQueues(cluster, namespace, signal));
  if (!queue || !queues || queues.includes(queue)) return;
  throw new UserError(`LocalQueue "${queue}" does not exist in namespace ${namespace}`, {
    nextStep: queues.length > 0 ? `Its queues are: ${listed(queues, 20)}.` : 'It has none, so leave --queue out.',
  });
}

async function listQueues(cluster: Cluster, namespace: string, signal: AbortSignal): Promise<string[] | undefined> {
  const queues = await cluster
    .list({ resource: 'localqueues', namespace }, signal, 'briefly')
    .catch(ignoreError('list localqueues', signal));
  return queues?.items.map(nameOf);
}
