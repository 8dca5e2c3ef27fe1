import { createHash, type Hash } from 'node:crypto';

/** The program in the pod that computes checksums. */
export type ChecksumTool = 'md5sum' | 'sha256sum';

export const checksumToolOf = (name: string | undefined): ChecksumTool => (name === 'md5sum' ? name : 'sha256sum');

export const startChecksum = (tool: ChecksumTool): Hash => createHash(tool === 'md5sum' ? 'md5' : 'sha256');

/** The checksums in the tool's output. GNU's puts a backslash before the line of a name that it has escaped. */
export const checksumsIn = (lines: Buffer): string[] =>
  [...lines.toString('latin1').matchAll(/^\\?([0-9a-f]{32,64}) /gm)].map(([, checksum = '']) => checksum);
