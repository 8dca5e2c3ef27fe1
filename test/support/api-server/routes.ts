import type { Json } from '../resources.ts';
import type { Backend } from './backend.ts';
import { CUSTOM_RESOURCES, KUEUE_GROUP, RESOURCES, discover, pendingWorkloads, qualifiedName } from './discovery.ts';
import { list, readLog, watch } from './reads.ts';
import { type ReceivedRequest, type Reply, failure, ok } from './request.ts';
import { create, patch, remove } from './writes.ts';

export const USER = 'test';

/** Answers one request as the API server would, from what the backend holds. */
export function route(
  backend: Backend,
  request: ReceivedRequest,
  isAllowed: (request: ReceivedRequest) => boolean,
): Reply {
  const { verb, path, namespace, name, query, body } = request;
  const [resource = '', subresource] = request.resource.split('/');
  const discovered = discover(path, backend.hasKueue, backend.customResources);
  if (discovered) return ok(discovered);
  if (resource && !isAllowed(request)) return forbidden(request);
  if (resource === 'selfsubjectreviews') return ok({ ...body, status: { userInfo: { username: USER } } }, 201);
  if (resource === 'selfsubjectaccessreviews') {
    const asked = body.spec.resourceAttributes;
    const allowed = isAllowed({
      ...request,
      ...asked,
      resource: [asked.resource, asked.subresource].filter(Boolean).join('/'),
    });
    return ok({ ...body, status: { allowed } }, 201);
  }
  if (!RESOURCES[resource] || (path.includes(KUEUE_GROUP) && !backend.hasKueue))
    return failure(404, 'NotFound', 'the server could not find the requested resource');
  if (CUSTOM_RESOURCES.includes(resource) && !backend.customResources.includes(resource))
    return (response) => response.writeHead(404, { 'content-type': 'text/plain' }).end('404 page not found\n');
  if (verb === 'create') return create(backend, request);
  if (verb === 'list') return list(backend, request);
  if (verb === 'watch') return watch(backend, request);

  const object = backend.store(resource).get(namespace, name);
  if (!object) return failure(404, 'NotFound', `${qualifiedName(resource)} "${name}" not found`);
  if (subresource === 'log') return readLog(backend, object, query);
  if (subresource === 'pendingworkloads') {
    const isInQueue = ({ metadata, spec }: Json): boolean =>
      metadata.namespace === namespace && spec.queueName === name;
    return ok(pendingWorkloads(backend.store('workloads').all().filter(isInQueue), query));
  }
  if (verb === 'patch') return patch(backend, object, request);
  if (verb === 'delete') return remove(backend, object, request);
  return verb === 'get' ? ok(object) : failure(405, 'MethodNotAllowed');
}

/** In RBAC's own words, by which kjob tells it from the 403 of a quota or an admission policy. */
function forbidden({ verb, resource, namespace, name, path }: ReceivedRequest): Reply {
  const group = /^\/apis\/([^/]+)/.exec(path)?.[1] ?? '';
  const what =
    [resource.split('/')[0], group].filter(Boolean).join('.') + (name && verb !== 'create' ? ` "${name}"` : '');
  const where = namespace ? `in the namespace "${namespace}"` : 'at the cluster scope';
  const why = `User "${USER}" cannot ${verb} resource "${resource}" in API group "${group}" ${where}`;
  return failure(403, 'Forbidden', `${what} is forbidden: ${why}`);
}
