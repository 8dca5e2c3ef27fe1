import { manifestRefOf, type Cluster } from '../cluster/cluster.ts';
import {
  ApiError,
  ContactLost,
  explainApiError,
  hasCode,
  isRbacDenial,
  mayHaveTakenEffect,
  nullIfForbidden,
} from '../cluster/errors.ts';
import { parentKindOf } from '../kinds/parent-kinds.ts';
import { redactError } from '../manifest/redact.ts';
import { argumentOf } from '../objects/job.ts';
import { nameOf, namespaceOf } from '../objects/kubernetes.ts';
import type { JobManifest, Manifest } from '../objects/manifest.ts';
import { MARK } from '../objects/marks.ts';
import { ignoreError } from '../support/debug.ts';
import { UnknownOutcome } from '../wait/errors.ts';

/** No Job is scheduled, run and removed in less time. */
const MIN_JOB_LIFETIME_MS = 2000;
/** How long an interrupted create may take to find out whether it took effect. */
const LAST_GET_TIMEOUT_MS = 3000;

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
  /** Whether a GET has since shown the name to be free. */
  let isAbsent = false;
  /** Undefined where the name is free, and null where that may not be asked. */
  const getExisting = async (until = signal): Promise<CreateResult<T> | undefined | null> => {
    const found = await cluster.get<T>(manifestRefOf(object), until, 'never').catch(nullIfForbidden);
    isAbsent = found === undefined;
    return found && { kind: found.metadata?.annotations?.[MARK.nonce] === nonce ? 'created' : 'taken', object: found };
  };
  const attempt = async (): Promise<CreateResult<T>> => {
    // A second create could be rejected for a quota that the first one filled, so check before retrying.
    const earlier = unknownSince === undefined ? undefined : await getExisting();
    if (earlier) return earlier;
    if (unknownSince !== undefined) checkCannotHaveRun(object, clock.now() - unknownSince);
    signal.throwIfAborted();
    const sentAt = clock.now();
    try {
      return { kind: 'created', object: await cluster.create(object, signal) };
    } catch (error) {
      if (signal.aborted || (mayHaveTakenEffect(error) && !isWebhookFailure(error))) {
        unknownSince ??= sentAt;
        isAbsent = false;
      }
      if (!hasCode(error, 409) && !isQuotaRefusal(error)) throw error;
      const existing = await getExisting();
      if (existing) return existing;
      if (error.code !== 409) throw error;
      if (existing === null && error.reason === 'AlreadyExists') {
        return unknownSince === undefined ? { kind: 'taken', object: undefined } : { kind: 'created', object };
      }
      // A conflict on the namespace's ResourceQuota, or an object that has just been deleted: nothing was created.
      throw error.asTransient();
    }
  };
  return cluster.client.retry(attempt, signal).catch(async (error: unknown) => {
    if (error instanceof UnknownOutcome) throw error;
    // A create that was never answered can still take effect after a GET has missed it.
    const isUnanswered = error instanceof ContactLost || signal.aborted;
    if (unknownSince === undefined || (isAbsent && !isUnanswered)) throw createError(object, error);
    const lastGet = signal.aborted ? getExisting(clock.timeout(LAST_GET_TIMEOUT_MS)) : undefined;
    const existing = await lastGet?.catch(ignoreError(`get ${kindAndName(object)}`));
    if (existing) return existing;
    throw unknownOutcome(object, createError(object, error));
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
    const existing = isQuotaRefusal(error) && (await cluster.get(manifestRefOf(object), signal).catch(nullIfForbidden));
    if (existing) return undefined;
    throw createError(object, error);
  }
}

export const kindAndName = (object: Manifest): string => `${object.kind?.toLowerCase()}/${nameOf(object)}`;

export function withAnnotations<T extends Manifest>(object: T, annotations: Record<string, string>): T {
  return {
    ...object,
    metadata: { ...object.metadata, annotations: { ...object.metadata?.annotations, ...annotations } },
  };
}

export function unknownOutcome(object: Manifest, cause: unknown): UnknownOutcome {
  const why = cause instanceof Error ? cause.message : String(cause);
  const command =
    object.kind === 'Job' || parentKindOf(object) ? `kjob status ${argumentOf(object)}` : `get ${kindAndName(object)}`;
  return new UnknownOutcome(`${kindAndName(object)} may or may not have been created: ${why}`, {
    nextStep: `Check before you submit it again: kubectl ${command} -n ${namespaceOf(object)}`,
    cause,
  });
}

function createError(object: Manifest, error: unknown): unknown {
  return redactError(object, explainApiError(error, { ...manifestRefOf(object), verb: 'create' }));
}

/** The server checks quota before the name, so the object that fills the quota may be the very one being created. */
const isQuotaRefusal = (error: unknown): error is ApiError =>
  hasCode(error, 403) && !isRbacDenial(error) && error.message.includes('exceeded quota');

/** The server calls its webhooks before it stores anything. */
const isWebhookFailure = (error: unknown): boolean =>
  error instanceof ApiError && error.message.includes('failed calling webhook');

/** A Job with a short TTL may have been created, run and removed while the server was unreachable. */
function checkCannotHaveRun(object: JobManifest, unobservedMs: number): void {
  const ttlSeconds = object.spec?.ttlSecondsAfterFinished;
  if (ttlSeconds !== undefined && unobservedMs > ttlSeconds * 1000 + MIN_JOB_LIFETIME_MS) {
    throw unknownOutcome(object, new Error('the reply was lost, and its time to live may have removed it since'));
  }
}
