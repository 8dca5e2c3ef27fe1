import { createHash } from 'node:crypto';
import { delimiter, dirname, join } from 'node:path';
import { ensureInstalled } from '../programs.ts';

const LC_CODE_SIGNATURE = 0x1d;
const SHA_256 = 2;

/** Puts `codesign` on PATH for pkg. Except on macOS it is sigtool's, which makes only ad hoc signatures. */
export async function setUpCodesign(): Promise<void> {
  if (process.platform === 'darwin') return;
  const bin = dirname(await ensureInstalled('codesign'));
  process.env.PATH += delimiter + bin;
  process.env.CODESIGN_ALLOCATE = join(bin, 'arm64-apple-darwin20.0.0-codesign_allocate');
}

/** Whether a Mach-O file's signature matches its contents. Needed because pkg ignores a failure to sign. */
export function isSigned(binary: Buffer): boolean {
  const start = signatureOffset(binary);
  if (start === undefined) return false;
  // The signature is an index of blobs, of which the first is the code directory: a hash for each page.
  const directory = binary.subarray(start + binary.readUInt32BE(start + 16));
  const [hashes, pages, end] = [directory.readUInt32BE(16), directory.readUInt32BE(28), directory.readUInt32BE(32)];
  const pageSize = 2 ** directory.readUInt8(39);
  const matches = (page: number): boolean => {
    const bytes = binary.subarray(page * pageSize, Math.min((page + 1) * pageSize, end));
    return createHash('sha256')
      .update(bytes)
      .digest()
      .equals(directory.subarray(hashes + page * 32, hashes + page * 32 + 32));
  };
  const coversAll = end === start && pages === Math.ceil(end / pageSize);
  return (
    directory.readUInt8(37) === SHA_256 && coversAll && Array.from({ length: pages }).every((_, page) => matches(page))
  );
}

function signatureOffset(binary: Buffer): number | undefined {
  let command = 32;
  for (let left = binary.readUInt32LE(16); left > 0; left--, command += binary.readUInt32LE(command + 4)) {
    if (binary.readUInt32LE(command) === LC_CODE_SIGNATURE) return binary.readUInt32LE(command + 8);
  }
  return undefined;
}
