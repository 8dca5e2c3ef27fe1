import type { Cluster } from '../cluster/cluster.ts';

const LAST_STRANDING_MINOR = 28;
const ROTATABLE_BYTES = 1024 * 1024;
const SILENCE_MS = { afterNews: 4000, otherwise: 30_000 };

/**
 * Before Kubernetes 1.29 a follow can stay on the file that was rotated away, and is then silent for good. The check
 * says when to open one anew. It asks for the server's version only once the log is large, and silent.
 */
export function strandingCheck(
  cluster: Pick<Cluster, 'serverMinor'>,
  progress: { bytes: number },
  signal: AbortSignal,
): (silentMs: number) => boolean {
  const bytesBefore = progress.bytes;
  let canStrand: boolean | undefined;
  return (silentMs) => {
    if (canStrand === undefined && silentMs > 0 && progress.bytes > ROTATABLE_BYTES) {
      canStrand = false;
      cluster.serverMinor(signal).then(
        (minor = Infinity) => (canStrand = minor <= LAST_STRANDING_MINOR),
        () => {},
      );
    }
    return canStrand === true && silentMs >= SILENCE_MS[progress.bytes > bytesBefore ? 'afterNews' : 'otherwise'];
  };
}
