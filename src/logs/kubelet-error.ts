import { ApiError } from '../cluster/errors.ts';

/** Error text that the kubelet sent in a 200 response, instead of the log or after it. */
export class KubeletError extends Error {
  override readonly name = 'KubeletError';
}

/** Whether the node says that it has no such log, or not yet. */
export function isLogNotFound(error: unknown): boolean {
  return (
    error instanceof KubeletError ||
    (error instanceof ApiError && [400, 404].includes(error.code) && !error.isTransient)
  );
}
