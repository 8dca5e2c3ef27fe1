import { randomUUID } from 'node:crypto';
import type { Json } from '../resources.ts';
import { type Backend, mergePatch, timestamp } from './backend.ts';
import { qualifiedName, typeOf } from './discovery.ts';
import { type ReceivedRequest, type Reply, failure, ok } from './request.ts';

export function create(backend: Backend, { resource, namespace, body, isDryRun }: ReceivedRequest): Reply {
  const name = body.metadata.name ?? body.metadata.generateName + randomUUID().slice(0, 5);
  if (backend.store(resource).get(namespace, name))
    return failure(409, 'AlreadyExists', `${qualifiedName(resource)} "${name}" already exists`);
  const metadata = { name, namespace, uid: randomUUID(), creationTimestamp: timestamp(backend.clock.now()) };
  const given = mergePatch(body, { metadata, status: null });
  const object = resource === 'jobs' ? withJobDefaults(given) : given;
  return ok(isDryRun ? object : backend.put(resource, object), 201);
}

export function patch(backend: Backend, object: Json, { resource, name, body, isDryRun }: ReceivedRequest): Reply {
  const { uid = object.metadata.uid, resourceVersion = object.metadata.resourceVersion } = body.metadata ?? {};
  if (resourceVersion !== object.metadata.resourceVersion)
    return conflict(qualifiedName(resource), name, 'the object has been modified');
  if (uid !== object.metadata.uid) {
    const problem = `metadata.uid: Invalid value: "${uid}": field is immutable`;
    return failure(422, 'Invalid', `${typeOf(resource).kind} "${name}" is invalid: ${problem}`);
  }
  return ok(isDryRun ? mergePatch(object, body) : backend.patch(resource, object, body));
}

export function remove(backend: Backend, object: Json, { resource, name, body, isDryRun }: ReceivedRequest): Reply {
  for (const [field, wanted] of Object.entries(body.preconditions ?? {})) {
    if (wanted === object.metadata[field]) continue;
    const problem = `the ${field} in the precondition (${wanted}) does not match the one in record`;
    return conflict(typeOf(resource).kind, name, problem);
  }
  // batch/v1 leaves a Job's pods behind unless it is asked not to.
  const propagation = body.propagationPolicy ?? (resource === 'jobs' ? 'Orphan' : 'Background');
  return ok(isDryRun ? object : backend.delete(resource, object, propagation));
}

/** Adds the selector and the labels by which a Job finds its pods. */
export function withJobDefaults(job: Json): Json {
  const { name, uid } = job.metadata;
  const matchLabels = { 'batch.kubernetes.io/controller-uid': uid };
  const labels = { ...matchLabels, 'batch.kubernetes.io/job-name': name, 'controller-uid': uid, 'job-name': name };
  const counts = job.spec.parallelism === undefined ? { parallelism: 1, completions: job.spec.completions ?? 1 } : {};
  return mergePatch(job, { spec: { ...counts, selector: { matchLabels }, template: { metadata: { labels } } } });
}

function conflict(what: string, name: string, problem: string): Reply {
  return failure(409, 'Conflict', `Operation cannot be fulfilled on ${what} "${name}": ${problem}`);
}
