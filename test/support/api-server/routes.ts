import type { Http2ServerRequest, Http2ServerResponse } from 'node:http2';
import { json } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { type Json, failureStatus } from '../resources.ts';
import { containerRuns } from '../traces.ts';
import type { ApiServer } from './api-server.ts';
import { KUEUE_GROUP, RESOURCES, discover, pendingWorkloads } from './discovery.ts';
import { type Filter, filterOf } from './selectors.ts';
import type { Store, WatchEvent } from './store.ts';

const RESOURCE_PATH = /^\/(?:api|apis\/[^/]+)\/[^/]+(?:\/namespaces\/([^/]+))?\/([^/]+)(?:\/([^/]+))?(?:\/([^/]+))?$/;

/** Answers one request as the API server would, from what the server has been fed. */
export async function route(
  server: ApiServer,
  request: Http2ServerRequest,
  response: Http2ServerResponse,
): Promise<void> {
  const { pathname, searchParams: query } = new URL(request.url, 'https://server');
  const discovered = discover(pathname, server.hasKueue);
  if (discovered) return send(response, discovered);

  const [, namespace = '', resource = '', name, subresource] = RESOURCE_PATH.exec(pathname) ?? [];
  if (!RESOURCES[resource] || (pathname.includes(KUEUE_GROUP) && !server.hasKueue)) {
    return send(response, failureStatus(404, 'NotFound', 'the server could not find the requested resource'));
  }
  const store = server.store(resource);
  if (request.method === 'POST') {
    const given = (await json(request)) as Json;
    const object = { ...given, metadata: { ...given.metadata, namespace } };
    if (store.get(namespace, object.metadata.name)) return send(response, failureStatus(409, 'AlreadyExists'));
    return send(response, query.has('dryRun') ? object : server.onCreate(resource, object), 201);
  }
  if (!name) {
    const filter = filterOf(namespace, query);
    return isOn(query, 'watch')
      ? watch(store, filter, query, response)
      : send(response, list(resource, store, filter, query));
  }

  const object = store.get(namespace, name);
  if (!object) return send(response, failureStatus(404, 'NotFound', `${resource} "${name}" not found`));
  if (subresource === 'log') return sendLog(server, object, query, response);
  if (subresource === 'pendingworkloads') {
    const isInQueue = ({ metadata, spec }: Json): boolean =>
      metadata.namespace === namespace && spec.queueName === name;
    return send(response, pendingWorkloads(server.store('workloads').all().filter(isInQueue), query));
  }
  if (request.method === 'PATCH') return send(response, store.change(merge(object, await json(request))));
  request.resume();
  send(response, request.method === 'DELETE' ? store.change(object, { isDeletion: true }) : object);
}

const isOn = (query: URLSearchParams, name: string): boolean => /^(true|1)$/.test(query.get(name) ?? '');

function send(response: Http2ServerResponse, body: Json, code = body.kind === 'Status' ? body.code : 200): void {
  response.writeHead(code, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

function list(resource: string, store: Store, filter: Filter, query: URLSearchParams): Json {
  const items = store.all().filter(filter);
  const [start = 0, version = store.version] = query.get('continue')?.split('@').map(Number) ?? [];
  const end = start + (Number(query.get('limit')) || items.length);
  const metadata = { resourceVersion: String(version), continue: end < items.length ? `${end}@${version}` : undefined };
  return { ...RESOURCES[resource], kind: `${RESOURCES[resource]?.kind}List`, metadata, items: items.slice(start, end) };
}

function watch(store: Store, filter: Filter, query: URLSearchParams, response: Http2ServerResponse): void {
  const tell = (event: WatchEvent): unknown => filter(event.object) && response.write(`${JSON.stringify(event)}\n`);
  const version = Number(query.get('resourceVersion'));
  response.writeHead(200, { 'content-type': 'application/json' }).write('');
  (version ? store.since(version) : store.all().map((object) => ({ type: 'ADDED', object }))).forEach(tell);
  store.watchers.add(tell);
  const timer = setTimeout(
    () => store.watchers.delete(tell) && response.end(),
    Number(query.get('timeoutSeconds') ?? 3600) * 1000,
  );
  response.on('close', () => {
    clearTimeout(timer);
    store.watchers.delete(tell);
  });
}

async function sendLog(
  server: ApiServer,
  pod: Json,
  query: URLSearchParams,
  response: Http2ServerResponse,
): Promise<void> {
  const container = query.get('container') ?? pod.spec.containers[0].name;
  const runs = containerRuns(pod).filter((run) => run.container === container);
  const run = isOn(query, 'previous') ? runs.find(({ isPrevious }) => isPrevious) : runs.at(-1);
  if (!run) {
    const message = `container "${container}" in pod "${pod.metadata.name}" is waiting to start: ContainerCreating`;
    return send(response, failureStatus(400, 'BadRequest', message));
  }
  const sinceSeconds = query.has('sinceSeconds') ? Date.now() - Number(query.get('sinceSeconds')) * 1000 : 0;
  const logQuery = {
    follow: isOn(query, 'follow') && !run.hasEnded,
    timestamps: isOn(query, 'timestamps'),
    since: Date.parse(query.get('sinceTime') ?? '') || sinceSeconds,
    tailLines: Number(query.get('tailLines') ?? -1),
  };
  const closed = new AbortController();
  response.on('close', () => closed.abort());
  response.writeHead(200, { 'content-type': 'text/plain' }).write('');
  const bytes = server.log(pod.metadata.name, container, run.restart).read(logQuery, closed.signal);
  await pipeline(bytes, response).catch(() => {}); // The client may leave at any time.
}

function merge(base: Json, patch: Json): Json {
  if (typeof patch !== 'object' || patch === null || Array.isArray(patch)) return patch ?? undefined;
  return { ...base, ...Object.fromEntries(Object.keys(patch).map((key) => [key, merge(base?.[key], patch[key])])) };
}
