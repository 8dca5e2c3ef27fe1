import type { Cluster } from '../cluster/cluster.ts';
import { ApiError, explainApiError, mayHaveTakenEffect } from '../cluster/errors.ts';
import type { ApiRequest, Client } from '../connection/client.ts';
import { ignoreError } from '../support/debug.ts';
import { excerpt } from '../support/text.ts';
import { ChannelSocket } from './channel-socket.ts';
import { ConnectionBroken, PodUnreachable, UpgradeRefused } from './errors.ts';
import { permissionError } from './permission.ts';
import { V4, V5, type PodRef, type Subresource } from './protocol.ts';
import type { SpdyOffer } from './wire/spdy-offers.ts';
import { SpdyWire } from './wire/spdy-wire.ts';
import { WebSocketWire } from './wire/websocket-wire.ts';
import type { Wire } from './wire/wire.ts';

const REACHABLE_TIMEOUT_MS = 8000;
/** A proxy that does not know SPDY may never answer. */
const SPDY_TIMEOUT_MS = 8000;
/** The kubelet's answers, which the API server passes on as plain text. */
const POD_IS_GONE = /container not found|pod does not exist|pod not found|not running|CONTAINER_EXITED|sandbox/i;

export type StreamRequest = {
  subresource: Subresource;
  query: ApiRequest['query'];
  /** By default the newest that the subresource has. */
  protocols?: readonly string[];
  /** Tried before the WebSocket. */
  spdy?: SpdyOffer;
  /** By default, the program may leave its input unread for ever. */
  maxHeldBackMs?: number;
};

/** The clients for which a WebSocket has opened where SPDY did not, as behind many proxies. */
const webSocketOnly = new WeakSet<Client>();

/** Waits out an outage of the API server, but never sends an exec twice. Aborting the signal destroys the socket. */
export async function openChannelSocket(
  cluster: Cluster,
  pod: PodRef,
  {
    subresource,
    query,
    protocols = subresource === 'portforward' ? [V4] : [V5, V4],
    spdy,
    maxHeldBackMs = Infinity,
  }: StreamRequest,
  signal: AbortSignal,
): Promise<ChannelSocket> {
  const { client } = cluster;
  const ref = { resource: 'pods', namespace: pod.namespace, name: pod.pod };
  const call = await cluster.requestFor(ref, `${subresource} ${protocols.join()}`, signal);
  const request = { ...call, path: `${call.path}/${subresource}`, query };
  const attempt = async (): Promise<Wire> => {
    const wire = spdy && !webSocketOnly.has(client) && (await openSpdy(client, request, spdy));
    if (wire) return wire;
    const { status, upgraded } = await client
      .open({ ...request, upgrade: { to: 'WebSocket', protocols } })
      .catch((error: unknown) => {
        throw classify(error, pod, subresource);
      });
    if (!upgraded?.webSocket) throw upgradeRefused(subresource, `the server answered with HTTP status ${status}`);
    if (spdy) webSocketOnly.add(client);
    return new WebSocketWire(upgraded.webSocket, upgraded.socket, subresource);
  };
  const isServerReachable = (): Promise<boolean> =>
    client.json({ path: '/version', signal: cluster.clock.timeout(REACHABLE_TIMEOUT_MS) }).then(
      () => true,
      (error: unknown) => error instanceof ApiError && !error.isTransient,
    );
  try {
    return new ChannelSocket(await client.retry(attempt, signal), { isServerReachable, maxHeldBackMs, signal });
  } catch (error) {
    throw explainApiError(error, { ...ref, verb: 'connect to' });
  }
}

/** Any failure is left for the WebSocket to explain. That is safe, since nothing runs before the streams are opened. */
async function openSpdy(
  client: Client,
  request: ApiRequest,
  { protocol, streams }: SpdyOffer,
): Promise<Wire | undefined> {
  const upgrade = { to: 'SPDY', protocols: [protocol] } as const;
  const reply = await client
    .open({ ...request, upgrade, responseTimeoutMs: SPDY_TIMEOUT_MS })
    .catch(ignoreError('use SPDY', request.signal));
  return reply?.upgraded && new SpdyWire(reply.upgraded.socket, streams);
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
