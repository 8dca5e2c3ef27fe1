import type { Cluster } from '../cluster/cluster.ts';
import { ApiError, explainApiError, mayHaveTakenEffect } from '../cluster/errors.ts';
import type { ApiRequest } from '../connection/client.ts';
import type { Upgraded } from '../connection/transport.ts';
import { excerpt } from '../support/text.ts';
import { ChannelSocket } from './channel-socket.ts';
import { ConnectionBroken, PodUnreachable, UpgradeRefused } from './errors.ts';
import { permissionError } from './permission.ts';
import { V4, V5, type PodRef, type Subresource } from './protocol.ts';

const REACHABLE_TIMEOUT_MS = 8000;
/** The kubelet's answers, which the API server passes on as plain text. */
const POD_IS_GONE = /container not found|pod does not exist|pod not found|not running|CONTAINER_EXITED|sandbox/i;

export type StreamRequest = {
  subresource: Subresource;
  query: ApiRequest['query'];
  /** By default the newest that the subresource has. */
  protocols?: readonly string[];
};

/** Waits out an outage of the API server, but never sends an exec twice. Aborting the signal destroys the socket. */
export async function openChannelSocket(
  cluster: Cluster,
  pod: PodRef,
  { subresource, query, protocols = subresource === 'portforward' ? [V4] : [V5, V4] }: StreamRequest,
  signal: AbortSignal,
): Promise<ChannelSocket> {
  const { client } = cluster;
  const ref = { resource: 'pods', namespace: pod.namespace, name: pod.pod };
  const call = await cluster.requestFor(ref, `${subresource} ${protocols.join()}`, signal);
  const request = { ...call, path: `${call.path}/${subresource}`, query, webSocketProtocols: protocols };
  const attempt = async (): Promise<Upgraded> => {
    const { status, upgraded } = await client.open(request).catch((error: unknown) => {
      throw classify(error, pod, subresource);
    });
    if (upgraded) return upgraded;
    throw upgradeRefused(subresource, `the server answered with HTTP status ${status}`);
  };
  const isServerReachable = (): Promise<boolean> =>
    client.json({ path: '/version', signal: cluster.clock.timeout(REACHABLE_TIMEOUT_MS) }).then(
      () => true,
      (error: unknown) => error instanceof ApiError && !error.isTransient,
    );
  try {
    return new ChannelSocket(await client.retry(attempt, signal), { isServerReachable, signal });
  } catch (error) {
    throw explainApiError(error, { ...ref, verb: 'connect to' });
  }
}

/** Returns a transient error as it is, where the request should be retried. */
function classify(error: unknown, { namespace, pod }: PodRef, subresource: Subresource): unknown {
  const isAboutPod =
    error instanceof ApiError &&
    (POD_IS_GONE.test(error.message) || (error.reason ? [400, 404].includes(error.code) : false) || error.code === 500);
  if (isAboutPod && !/upgrade request required/i.test(error.message)) {
    const nextStep = `See its state with: kubectl get pod ${pod} -n ${namespace}`;
    return new PodUnreachable(`cannot reach pod ${pod}: ${excerpt(error.message)}`, { nextStep, cause: error });
  }
  if (subresource === 'exec' && mayHaveTakenEffect(error)) {
    return new ConnectionBroken(`the connection broke (${(error as Error).message})`, { cause: error });
  }
  if (!(error instanceof ApiError) || error.isTransient || error.code === 401) return error;
  const deniedVerb = /cannot (\w+) resource "pods\//.exec(error.message)?.[1];
  if (deniedVerb) return permissionError(deniedVerb, subresource, namespace, error);
  // An admission policy answers with a Status. A refused handshake is a 400 or a 403 without one.
  return error.reason && error.code !== 400 ? error : upgradeRefused(subresource, error.message);
}

const upgradeRefused = (subresource: Subresource, answer: string): UpgradeRefused =>
  new UpgradeRefused(`no WebSocket could be opened to pods/${subresource}: ${excerpt(answer)}`, {
    nextStep: 'If a proxy is in front of the API server, check that it lets you open WebSockets.',
  });
