import { resourceRefOf, resourceOf, type Cluster } from '../cluster/cluster.ts';
import { ApiError, ContactLost, hasCode, mayHaveTakenEffect, explainApiError } from '../cluster/errors.ts';
import { rethrowRedacted } from '../manifest/redact.ts';
import { nameOf, namespaceOf } from '../objects/kubernetes.ts';
import type { JobManifest, Manifest } from '../objects/manifest.ts';
import { MARK } from '../objects/marks.ts';
import { explain } from '../support/errors.ts';
import { UnknownOutcome } from '../wait/endings.ts';

/** No Job is scheduled, run and removed in less. */
const SHORTEST_LIFE_MS = 2000;

export type Creation<T> = { kind: 'created'; object: T } | { kind: 'taken'; object: T | undefined };

/**
 * Creates the object once, however many replies are lost: a nonce on it tells our own first try from someone else's
 * object. Where the name is taken, the object that has it is returned, if it may be read.
 */
export async function createOnce<T extends Manifest>(
  cluster: Cluster,
  wanted: T,
  signal: AbortSignal,
): Promise<Creation<T>> {
  const nonce = crypto.randomUUID();
  const object = withAnnotations(wanted, { [MARK.nonce]: nonce });
  const place = resourceRefOf(resourceOf(object.kind ?? ''), object);
  let unsureSince: number | undefined;
  const look = async (): Promise<Creation<T> | undefined> => {
    const found = await cluster.get<T>(place, signal, 'never');
    return found && { kind: found.metadata?.annotations?.[MARK.nonce] === nonce ? 'created' : 'taken', object: found };
  };
  const attempt = async (): Promise<Creation<T>> => {
    // A second create could be refused for a quota that the first one filled, so look before trying again.
    const earlier = unsureSince === undefined ? undefined : await look().catch(unlessForbidden);
    if (earlier) return earlier;
    if (unsureSince !== undefined) checkCannotHaveRun(object, cluster.clock.now() - unsureSince);
    const sentAt = cluster.clock.now();
    try {
      return { kind: 'created', object: await cluster.create(object, signal) };
    } catch (error) {
      if (signal.aborted || (mayHaveTakenEffect(error) && !isWebhookFailure(error))) unsureSince ??= sentAt;
      if (!hasCode(error, 409)) throw error;
      const found = await look().catch(unlessForbidden);
      if (found) return found;
      if (found === null && error.reason === 'AlreadyExists') {
        return unsureSince === undefined ? { kind: 'taken', object: undefined } : { kind: 'created', object };
      }
      // A conflict on the namespace's quota, or an object that has just gone: nothing was made.
      throw error.asTransient();
    }
  };
  return cluster.client.retry(attempt, signal).catch((error: unknown) => {
    if (unsureSince === undefined || !(error instanceof ContactLost || signal.aborted)) return refuse(object, error);
    throw unknownOutcome(object, explain(error instanceof ContactLost ? error.cause : error));
  });
}

/** Asks the server whether it would create the object. Resolves to its version of it, or to undefined if the name is taken. */
export async function dryRunCreate<T extends Manifest>(
  cluster: Cluster,
  object: T,
  signal: AbortSignal,
): Promise<T | undefined> {
  try {
    return await cluster.client.retry(() => cluster.create(object, signal, { dryRun: true }), signal);
  } catch (error) {
    if (hasCode(error, 409)) return error.reason === 'AlreadyExists' ? undefined : object;
    return refuse(object, error);
  }
}

export function withAnnotations<T extends Manifest>(object: T, annotations: Record<string, string>): T {
  return {
    ...object,
    metadata: { ...object.metadata, annotations: { ...object.metadata?.annotations, ...annotations } },
  };
}

export function unlessForbidden(error: unknown): null {
  if (hasCode(error, 403) && !error.isTransient) return null;
  throw error;
}

function refuse(object: Manifest, error: unknown): never {
  return rethrowRedacted(object)(
    explainApiError(error, { ...resourceRefOf(resourceOf(object.kind ?? ''), object), verb: 'create' }),
  );
}

/** The server calls its webhooks before it stores anything. */
const isWebhookFailure = (error: unknown): boolean =>
  error instanceof ApiError && error.message.includes('failed calling webhook');

/** A Job with a short time to live may have been created, run and removed while we could not look. */
function checkCannotHaveRun(object: Manifest, unseenMs: number): void {
  const ttlSeconds = (object as JobManifest).spec?.ttlSecondsAfterFinished;
  if (ttlSeconds !== undefined && unseenMs > ttlSeconds * 1000 + SHORTEST_LIFE_MS) {
    throw unknownOutcome(object, 'the reply was lost, and its time to live may have removed it since');
  }
}

export function unknownOutcome(object: Manifest, why: string): UnknownOutcome {
  return new UnknownOutcome(
    `${object.kind?.toLowerCase()}/${nameOf(object)} may or may not have been created: ${why}`,
    {
      nextStep: `Look before you submit it again: kubectl kjob status ${nameOf(object)} -n ${namespaceOf(object)}`,
    },
  );
}
