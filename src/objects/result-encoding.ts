import { createHash } from 'node:crypto';

/**
 * The result sidecar's log is a stored format. It holds one of:
 *
 *     kjob-result 1 missing
 *     kjob-result 1 missing stale
 *     kjob-result 1 too-large SIZE
 *     kjob-result 1 begin SIZE SHA256, then lines of base64, then kjob-result 1 end
 */
export const RESULT_HEADER = 'kjob-result 1';
export const MAX_SIDECAR_RESULT_BYTES = 4 * 1024 * 1024;

export type SidecarResult =
  | { kind: 'whole'; bytes: Buffer }
  /** The program wrote no file that the sidecar could read. */
  | { kind: 'missing' }
  /** The file was on its volume before the program started, and has not changed. */
  | { kind: 'stale' }
  | { kind: 'tooLarge'; size: number }
  /** The sidecar was killed early, or the cluster lost some of its log. */
  | { kind: 'cut' };

/** Takes the log without timestamps. */
export function decodeSidecarLog(log: Buffer): SidecarResult {
  // Drop an incomplete last line.
  const lines = log.toString('latin1').split('\n').slice(0, -1);
  const start = lines.findLastIndex((line) => line.startsWith(`${RESULT_HEADER} `) && !line.endsWith(' end'));
  const [keyword, size, checksum] = lines[start]?.slice(RESULT_HEADER.length + 1).split(' ') ?? [];
  if (keyword === 'missing') return { kind: size === 'stale' ? 'stale' : 'missing' };
  if (keyword === 'too-large') return { kind: 'tooLarge', size: Number(size) };
  if (keyword !== 'begin') return { kind: 'cut' };

  const encoded = lines.slice(start + 1).filter((line) => /^[A-Za-z0-9+/=]*$/.test(line));
  const bytes = Buffer.from(encoded.join(''), 'base64');
  const isWhole = bytes.length === Number(size) && createHash('sha256').update(bytes).digest('hex') === checksum;
  return isWhole ? { kind: 'whole', bytes } : { kind: 'cut' };
}
