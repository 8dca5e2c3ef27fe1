import { randomUUID } from 'node:crypto';
import { pipeline } from 'node:stream/promises';
import { type Json, failureStatus } from '../resources.ts';
import { containerRuns } from '../traces.ts';
import type { Backend } from './backend.ts';
import { typeOf } from './discovery.ts';
import { type ReceivedRequest, type Reply, failure, isOn, ok } from './request.ts';
import { filterOf } from './selectors.ts';
import type { StoreEvent } from './store.ts';

/** Every page of a list shows the objects as they were at its first. */
export function list(backend: Backend, { resource, namespace, query }: ReceivedRequest): Reply {
  const store = backend.store(resource);
  const token = query.get('continue');
  const [id = randomUUID(), start = 0, resourceVersion = String(store.version)] = token?.split('@') ?? [];
  const items = token ? store.pagedLists.get(id) : store.all().filter(filterOf(namespace, query));
  if (!items) return failure(410, 'Expired', 'The provided continue parameter is too old to display a consistent list');
  const limit = Number(query.get('limit'));
  const end = Number(start) + (limit ? Math.min(limit, backend.maxPageSize) : items.length);
  const hasMore = end < items.length;
  if (hasMore) store.pagedLists.set(id, items);
  const metadata = { resourceVersion, continue: hasMore ? `${id}@${end}@${resourceVersion}` : undefined };
  const { apiVersion, kind } = typeOf(resource);
  return ok({ apiVersion, kind: `${kind}List`, metadata, items: items.slice(Number(start), end) });
}

export function watch(backend: Backend, { resource, namespace, query }: ReceivedRequest): Reply {
  const store = backend.store(resource);
  const filter = filterOf(namespace, query);
  const version = Number(query.get('resourceVersion'));
  return (response) => {
    const send = (type: string, object: Json): unknown => response.write(`${JSON.stringify({ type, object })}\n`);
    // An object that begins or ceases to match the selectors is added or deleted, as far as this watch goes.
    const onEvent = ({ type, object, previous }: StoreEvent): void => {
      const [matched, matches] = [type === 'MODIFIED' && filter(previous), filter(object)];
      if (matches) send(type === 'MODIFIED' && !matched ? 'ADDED' : type, object);
      else if (matched) send('DELETED', object);
    };
    const missed = version ? store.since(version) : store.all().map((object) => ({ type: 'ADDED' as const, object }));
    response.writeHead(200, { 'content-type': 'application/json' }).write('');
    if (!missed) {
      // The status is 200 all the same.
      send('ERROR', failureStatus(410, 'Expired', `too old resource version: ${version} (${store.version})`));
      return response.end();
    }
    missed.forEach(onEvent);
    const open = {
      resource,
      cut(): void {
        stop();
        response.destroy(new Error('cut by a test'));
      },
    };
    const stop = (): void => {
      cancelTimeout();
      store.listeners.delete(onEvent);
      backend.watches.delete(open);
    };
    const cancelTimeout = backend.clock.setTimer(Number(query.get('timeoutSeconds') ?? 3600) * 1000, () => {
      stop();
      const metadata = { resourceVersion: String(store.version) };
      if (isOn(query, 'allowWatchBookmarks')) send('BOOKMARK', { ...typeOf(resource), metadata });
      response.end();
    });
    store.listeners.add(onEvent);
    backend.watches.add(open);
    return response.on('close', stop);
  };
}

export function readLog(backend: Backend, pod: Json, query: URLSearchParams): Reply {
  const container = query.get('container') ?? pod.spec.containers[0].name;
  const runs = containerRuns(pod).filter((run) => run.container === container);
  const run = isOn(query, 'previous') ? runs.find(({ isPrevious }) => isPrevious) : runs.at(-1);
  if (!run) {
    const message = `container "${container}" in pod "${pod.metadata.name}" is waiting to start: ContainerCreating`;
    return failure(400, 'BadRequest', message);
  }
  const sinceSeconds = query.has('sinceSeconds') ? backend.clock.now() - Number(query.get('sinceSeconds')) * 1000 : 0;
  const logQuery = {
    follow: isOn(query, 'follow') && !run.hasEnded,
    timestamps: isOn(query, 'timestamps'),
    since: Date.parse(query.get('sinceTime') ?? '') || sinceSeconds,
    tailLines: Number(query.get('tailLines') ?? -1),
    limitBytes: query.has('limitBytes') ? Number(query.get('limitBytes')) : undefined,
  };
  return (response) => {
    const closed = new AbortController();
    response.on('close', () => closed.abort());
    response.writeHead(200, { 'content-type': 'text/plain' }).write('');
    const bytes = backend.log(pod.metadata.name, container, run.restart).read(logQuery, closed.signal);
    return pipeline(bytes, response).catch(() => {}); // The client may leave at any time.
  };
}
