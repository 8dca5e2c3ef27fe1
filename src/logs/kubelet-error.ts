import { ApiError } from '../cluster/errors.ts';

/** Error text that the kubelet sent in a 200 response, instead of the log or after it. */
export class KubeletError extends Error {
  override readonly name = 'KubeletError';
}

/** How the errors of the kubelet's `GetContainerLogs` and `ReadLogs` begin. They have no timestamp. */
const ERROR_START =
  /^(unable to retrieve container logs|failed to (try resolving symlinks in path|open log file|tail \d+ lines of log file|seek \d+ in log file|read log file|reset seek in log file|create fsnotify watcher|watch (file|directory)|get parse function)|rpc error: code = |context cancel)/;
/** A follow whose container is removed ends in this, with no newline before it. */
const TRAILING_ERROR = /rpc error: code = \w+ desc = [^\n\r]*$/;
export const MAX_ERROR_BYTES = 512;

export const isKubeletErrorText = (bytes: Buffer): boolean => ERROR_START.test(bytes.toString('latin1', 0, 100));

/** Splits the unfinished line at the end of a response into the container's bytes and the kubelet's error. */
export function splitTrailingError(bytes: Buffer): { text: Buffer; error: string | undefined } {
  const error = TRAILING_ERROR.exec(bytes.subarray(-MAX_ERROR_BYTES).toString('latin1'))?.[0];
  return { text: bytes.subarray(0, bytes.length - (error?.length ?? 0)), error };
}

/** Whether the node says that it has no such log, or not yet. */
export function isLogNotFound(error: unknown): boolean {
  return (
    error instanceof KubeletError ||
    (error instanceof ApiError && [400, 404].includes(error.code) && !error.isTransient)
  );
}
