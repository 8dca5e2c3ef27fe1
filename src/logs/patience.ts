import { ApiError, hasCode, isTransient } from '../cluster/errors.ts';

/** A server that has just started refuses the first calls. */
export const REFUSAL_MS = 2000;

/** Text that the kubelet sent inside a 200, in place of the log or after it. */
export class KubeletError extends Error {
  override readonly name = 'KubeletError';
}

/** `isLost`: the pod is being deleted, or later runs have taken this one's place. */
export type Circumstances = { isLost: boolean; isOutage: boolean; reconnectTimeoutMs: number };

/** How long to keep trying for the rest of a log whose container has ended. */
export function patienceMs(error: unknown, { isLost, isOutage, reconnectTimeoutMs }: Circumstances): number {
  if (isRemoval(error)) {
    if (isLost) return 0;
    // A kubelet that has just restarted does not know its pods yet.
    return error instanceof KubeletError ? 3000 : 8000;
  }
  if (!isTransient(error)) return hasCode(error, 403) ? REFUSAL_MS : 0;
  // While the API server answers other calls, it is the node that is out of reach, perhaps for good.
  return isOutage ? reconnectTimeoutMs : Math.min(60_000, reconnectTimeoutMs);
}

/** Whether the node says that it has no such log, or not yet. */
export function isRemoval(error: unknown): boolean {
  return (
    error instanceof KubeletError ||
    (error instanceof ApiError && [400, 404].includes(error.code) && !error.isTransient)
  );
}
