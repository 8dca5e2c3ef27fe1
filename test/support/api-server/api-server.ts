import { randomUUID } from 'node:crypto';
import http2 from 'node:http2';
import type { Socket } from 'node:net';
import { listen, loopbackCertificate, loopbackKubeconfig } from '../loopback.ts';
import type { Json } from '../resources.ts';
import type { Sandbox } from '../sandbox.ts';
import { TRACE_NAMESPACE, containerRuns } from '../traces.ts';
import { ContainerLog } from './container-log.ts';
import { RESOURCES } from './discovery.ts';
import { route } from './routes.ts';
import { Store } from './store.ts';

/** An API server on the loopback address with no controllers behind it: it serves what it is fed, to anybody. */
export class ApiServer {
  port = 0;
  hasKueue = true;
  /** Each request so far, as `GET /path?query`. */
  readonly requests: string[] = [];
  /** Stores a POSTed object and returns the reply. Replace it to act as a controller. */
  onCreate = (resource: string, object: Json): Json => this.put(resource, object);
  #stores = new Map(Object.keys(RESOURCES).map((resource) => [resource, new Store()]));
  #logs = new Map<string, ContainerLog>();

  /** Serves until the sandbox closes, and writes its kubeconfig, whose namespace is `ml`. */
  static async start(sandbox: Sandbox): Promise<ApiServer> {
    const server = new ApiServer();
    const certificate = loopbackCertificate();
    // The stream limit is kube-apiserver's.
    const options = {
      ...certificate,
      allowHTTP1: true,
      maxSessionMemory: 2000,
      settings: { maxConcurrentStreams: 100 },
    };
    const sockets = new Set<Socket>();
    const listener = http2.createSecureServer(options, (request, response) => {
      server.requests.push(`${request.method} ${request.url}`);
      route(server, request, response).catch((error: Error) => response.writeHead(500).end(error.stack ?? ''));
    });
    listener.on('connection', (socket: Socket) =>
      sockets.add(socket.setNoDelay().on('close', () => sockets.delete(socket))),
    );
    server.port = await listen(listener);
    sandbox.onClose(() => {
      listener.close();
      for (const socket of sockets) socket.destroy();
    });
    const parts = { user: { token: 'anything' }, namespace: TRACE_NAMESPACE };
    sandbox.write('kubeconfig', loopbackKubeconfig(server.port, certificate.cert, parts));
    return server;
  }

  /** Adds or replaces an object, filling in its kind, namespace, UID and creation time. Returns what is stored. */
  put(resource: string, object: Json): Json {
    const { namespace = TRACE_NAMESPACE, name } = object.metadata;
    const old = this.store(resource).get(namespace, name)?.metadata;
    const { uid = randomUUID(), creationTimestamp = timestamp() } = old ?? {};
    const metadata = { namespace, uid, creationTimestamp, ...object.metadata };
    if (resource === 'pods') this.#endLogs(object, (run) => run.hasEnded);
    return this.store(resource).change({ ...RESOURCES[resource], ...object, metadata });
  }

  /** Deletes a stored object, of which this is the last state. */
  remove(resource: string, object: Json): void {
    if (resource === 'pods') this.#endLogs(object, () => true);
    this.store(resource).change(object, { isDeletion: true });
  }

  /** A container's log, to print to. It is served once the pod's status shows that run. */
  log(pod: string, container = 'main', restart = 0): ContainerLog {
    const key = `${pod}/${container}/${restart}`;
    const log = this.#logs.get(key) ?? new ContainerLog();
    this.#logs.set(key, log);
    return log;
  }

  store(resource: string): Store {
    const store = this.#stores.get(resource);
    if (!store) throw new Error(`The loopback server has no ${resource}.`);
    return store;
  }

  get openWatches(): number {
    return [...this.#stores.values()].reduce((count, { watchers }) => count + watchers.size, 0);
  }

  #endLogs(pod: Json, isOver: (run: { hasEnded: boolean }) => boolean): void {
    for (const { container, restart } of containerRuns(pod).filter(isOver))
      this.log(pod.metadata.name, container, restart).end();
  }
}

/** A time as Kubernetes writes it, in whole seconds. */
export const timestamp = (time = Date.now()): string => new Date(time).toISOString().replace(/\.\d+/, '');
