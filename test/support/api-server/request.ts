import type { Http2ServerRequest, Http2ServerResponse } from 'node:http2';
import { text } from 'node:stream/consumers';
import { type Json, failureStatus } from '../resources.ts';

const RESOURCE_PATH = /^\/(?:api|apis\/[^/]+)\/[^/]+(?:\/namespaces\/([^/]+))?\/([^/]+)(?:\/([^/]+))?(?:\/([^/]+))?$/;
const VERBS: Record<string, string> = { POST: 'create', PATCH: 'patch', PUT: 'update', DELETE: 'delete' };

/** A request in the terms of RBAC. What a path does not name is empty. */
export type ReceivedRequest = {
  verb: string;
  /** Such as `jobs` or `pods/log`. */
  resource: string;
  namespace: string;
  /** For a create, the name in its body. */
  name: string;
  path: string;
  query: URLSearchParams;
  body: Json;
  isDryRun: boolean;
  /** The `Upgrade` header of a handshake. */
  upgrade?: string;
  /** When it arrived, on the server's clock. */
  time: number;
};

/** A JSON reply, or a function that does as it likes with the response. */
export type Reply = { code: number; body: Json; headers?: object } | ((response: Http2ServerResponse) => unknown);

/** `VERBS RESOURCES [NAMES]`, each a list with commas or `*`, such as `list,watch pods` or `create jobs train`. */
export type RequestPattern = string | ((request: ReceivedRequest) => boolean);

export async function readRequest(raw: Http2ServerRequest, time: number): Promise<ReceivedRequest> {
  const { pathname: path, searchParams: query } = new URL(raw.url, 'https://server');
  const [, namespace = '', plural = '', name, subresource] = RESOURCE_PATH.exec(path) ?? [];
  const resource = plural && path.startsWith('/apis/metrics.k8s.io/') ? `${plural}.metrics.k8s.io` : plural;
  const body = raw.method === 'GET' ? undefined : JSON.parse((await text(raw)) || '{}');
  const read = name || !resource ? 'get' : isOn(query, 'watch') ? 'watch' : 'list';
  return {
    verb: VERBS[raw.method] ?? read,
    resource: subresource ? `${resource}/${subresource}` : resource,
    namespace,
    name: name ?? body?.metadata?.name ?? '',
    path,
    query,
    body,
    // A delete that has a body takes its options from there alone.
    isDryRun: raw.method === 'DELETE' && Object.keys(body).length > 0 ? body.dryRun?.length > 0 : query.has('dryRun'),
    upgrade: raw.headers.upgrade,
    time,
  };
}

export function matches(pattern: RequestPattern, request: ReceivedRequest): boolean {
  if (typeof pattern === 'function') return pattern(request);
  const actual = [request.verb, request.resource, request.name];
  return pattern.split(' ').every((part, index) => part === '*' || part.split(',').includes(actual[index] ?? ''));
}

export const isOn = (query: URLSearchParams, name: string): boolean => /^(true|1)$/.test(query.get(name) ?? '');

export const ok = (body: Json, code = 200): Reply => ({ code, body });

export function failure(code: number, reason: string, message?: string): Reply {
  return { code, body: failureStatus(code, reason, message) };
}
