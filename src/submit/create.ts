import { manifestRefOf, type Cluster } from '../cluster/cluster.ts';
import {
  ApiError,
  ContactLost,
  explainApiError,
  hasCode,
  mayHaveTakenEffect,
  nullIfForbidden,
} from '../cluster/errors.ts';
import { rethrowRedacted } from '../manifest/redact.ts';
import { nameOf, namespaceOf } from '../objects/kubernetes.ts';
import type { JobManifest, Manifest } from '../objects/manifest.ts';
import { MARK } from '../objects/marks.ts';
import { explain } from '../support/errors.ts';
import { UnknownOutcome } from '../wait/errors.ts';

/** No Job is scheduled, run and removed in less time. */
const MIN_JOB_LIFETIME_MS = 2000;

/** With `taken`, the object that has the name, if it may be read. */
export type CreateResult<T> = { kind: 'created'; object: T } | { kind: 'taken'; object: T | undefined };

/** Creates the object once, however many replies are lost. A nonce tells our earlier try from someone else's object. */
export async function createOnce<T extends Manifest>(
  cluster: Cluster,
  manifest: T,
  signal: AbortSignal,
): Promise<CreateResult<T>> {
  const { clock } = cluster;
  const nonce = crypto.randomUUID();
  const object = withAnnotations(manifest, { [MARK.nonce]: nonce });
  /** When the first create was sent whose outcome is unknown. */
  let unknownSince: number | undefined;
  /** Undefined where the name is free, and null where that may not be asked. */
  const getExisting = async (): Promise<CreateResult<T> | undefined | null> => {
    const found = await cluster.get<T>(manifestRefOf(object), signal, 'never').catch(nullIfForbidden);
    return found && { kind: found.metadata?.annotations?.[MARK.nonce] === nonce ? 'created' : 'taken', object: found };
  };
  const attempt = async (): Promise<CreateResult<T>> => {
    // A second create could be rejected for a quota that the first one filled, so check before retrying.
    const earlier = unknownSince === undefined ? undefined : await getExisting();
    if (earlier) return earlier;
    if (unknownSince !== undefined) checkCannotHaveRun(object, clock.now() - unknownSince);
    const sentAt = clock.now();
    try {
      return { kind: 'created', object: await cluster.create(object, signal) };
    } catch (error) {
      if (signal.aborted || (mayHaveTakenEffect(error) && !isWebhookFailure(error))) unknownSince ??= sentAt;
      if (!hasCode(error, 409)) throw error;
      const existing = await getExisting();
      if (existing) return existing;
      if (existing === null && error.reason === 'AlreadyExists') {
        return unknownSince === undefined ? { kind: 'taken', object: undefined } : { kind: 'created', object };
      }
      // A conflict on the namespace's ResourceQuota, or an object that has just been deleted: nothing was created.
      throw error.asTransient();
    }
  };
  return cluster.client.retry(attempt, signal).catch((error: unknown) => {
    const isUnanswered = error instanceof ContactLost || signal.aborted;
    if (unknownSince === undefined || !isUnanswered) return rethrowCreateError(object, error);
    throw unknownOutcome(object, explain(error instanceof ContactLost ? error.cause : error));
  });
}

/** Resolves to the object as the server would store it, or to undefined if the name is taken. */
export async function dryRunCreate<T extends Manifest>(
  cluster: Cluster,
  object: T,
  signal: AbortSignal,
): Promise<T | undefined> {
  try {
    return await cluster.client.retry(() => cluster.create(object, signal, { dryRun: true }), signal);
  } catch (error) {
    if (hasCode(error, 409)) return error.reason === 'AlreadyExists' ? undefined : object;
    return rethrowCreateError(object, error);
  }
}

export function withAnnotations<T extends Manifest>(object: T, annotations: Record<string, string>): T {
  return {
    ...object,
    metadata: { ...object.metadata, annotations: { ...object.metadata?.annotations, ...annotations } },
  };
}

export function unknownOutcome(object: Manifest, cause: string): UnknownOutcome {
  const name = nameOf(object);
  return new UnknownOutcome(`${object.kind?.toLowerCase()}/${name} may or may not have been created: ${cause}`, {
    nextStep: `Check before you submit it again: kubectl kjob status ${name} -n ${namespaceOf(object)}`,
  });
}

function rethrowCreateError(object: Manifest, error: unknown): never {
  return rethrowRedacted(object)(explainApiError(error, { ...manifestRefOf(object), verb: 'create' }));
}

/** The server calls its webhooks before it stores anything. */
const isWebhookFailure = (error: unknown): boolean =>
  error instanceof ApiError && error.message.includes('failed calling webhook');

/** A Job with a short TTL may have been created, run and removed while the server was unreachable. */
function checkCannotHaveRun(object: JobManifest, unobservedMs: number): void {
  const ttlSeconds = object.spec?.ttlSecondsAfterFinished;
  if (ttlSeconds !== undefined && unobservedMs > ttlSeconds * 1000 + MIN_JOB_LIFETIME_MS) {
    throw unknownOutcome(object, 'the reply was lost, and its time to live may have removed it since');
  }
}
