import type { Cluster } from '../../cluster/cluster.ts';
import { ignoreError } from '../../support/debug.ts';

const LAST_AFFECTED_MINOR = 28;
const MIN_ROTATED_BYTES = 1024 * 1024;
const MAX_SILENCE_MS = { afterNewLines: 4000, otherwise: 30_000 };

/**
 * Before Kubernetes 1.29 a follow can stay on the file that was rotated away, and is then silent for good. The check
 * says when to reopen it. It asks for the server's version only once the log is both large and silent.
 */
export function rotationStallCheck(
  cluster: Pick<Cluster, 'serverMinor'>,
  delivered: { readonly bytes: number },
  signal: AbortSignal,
): (silentMs: number) => boolean {
  const bytesAtStart = delivered.bytes;
  let canStall: boolean | undefined;
  return (silentMs) => {
    if (canStall === undefined && silentMs > 0 && delivered.bytes > MIN_ROTATED_BYTES) {
      canStall = false;
      cluster
        .serverMinor(signal)
        .then((minor = Infinity) => (canStall = minor <= LAST_AFFECTED_MINOR))
        .catch(ignoreError("read the server's version", signal));
    }
    const maxSilenceMs = MAX_SILENCE_MS[delivered.bytes > bytesAtStart ? 'afterNewLines' : 'otherwise'];
    return canStall === true && silentMs >= maxSilenceMs;
  };
}
