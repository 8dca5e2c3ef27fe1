import { chunksOf } from '../connection/read-body.ts';
import { namespaceOf, nameOf, type Pod } from '../objects/kubernetes.ts';
import type { Cluster } from './cluster.ts';

export { IdleTimeoutError } from '../connection/read-body.ts';

/** Without pings a quiet container looks like a dead link, so its stream is reopened. */
const UNPINGED_SILENCE_MS = 40_000;

export type LogQuery = {
  container: string;
  previous?: boolean;
  follow?: boolean;
  sinceTime?: string;
  tailLines?: number;
  limitBytes?: number;
  timestamps?: boolean;
};

/** Uses a list, which needs no permission beyond those for watching. Undefined where the pod is gone. */
export async function rereadPod(cluster: Cluster, pod: Pod, signal: AbortSignal): Promise<Pod | undefined> {
  const ref = {
    resource: 'pods',
    namespace: namespaceOf(pod),
    fieldSelector: `metadata.name=${nameOf(pod)}`,
  } as const;
  return (await cluster.list(ref, signal, 'briefly')).items[0];
}

/** Does not retry. The chunks throw `IdleTimeoutError` where `isTooLong` says so. Abort the signal once done with them. */
export async function openLog(
  cluster: Cluster,
  pod: Pod,
  query: LogQuery,
  signal: AbortSignal,
  isTooLong: (silentMs: number) => boolean = () => false,
): Promise<AsyncIterable<Buffer>> {
  const ref = { resource: 'pods', namespace: namespaceOf(pod), name: nameOf(pod) };
  const call = await cluster.requestFor(ref, 'log', signal);
  const flags = { previous: query.previous || undefined, follow: query.follow || undefined };
  const reply = await cluster.client.open({
    ...call,
    path: `${call.path}/log`,
    query: { ...query, ...flags },
    // A request for a few bytes must not wait behind the streams that fill a log connection.
    lane: query.limitBytes ? 'control' : cluster.isFollowing ? 'logs' : 'logs-only',
  });
  const mayBeQuiet = reply.pinged && query.follow;
  return chunksOf(reply, (silentMs) => (!mayBeQuiet && silentMs >= UNPINGED_SILENCE_MS) || isTooLong(silentMs));
}

/** Reads a short log into memory. Does not retry. */
export async function readLog(cluster: Cluster, pod: Pod, query: LogQuery, signal: AbortSignal): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of await openLog(cluster, pod, query, signal)) chunks.push(chunk);
  return Buffer.concat(chunks);
}
