import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile, sha256 } from '../files.ts';
import { TOOLS } from '../paths.ts';

/** llvm-strip comes first, since GNU strip handles only the host's architecture. */
const STRIP_TOOLS = ['llvm-strip', 'strip'];

/**
 * The path of a copy of Node without symbols, about 14% smaller, or of the original if no tool can strip it.
 * Strip before embedding the program: stripping the finished executable breaks it.
 */
export async function stripSymbols(node: string): Promise<string> {
  const copy = join(TOOLS, 'stripped-node', sha256(readFileSync(node)).slice(0, 16));
  if (existsSync(copy)) return copy;
  try {
    await replaceFile(copy, (tempPath) =>
      STRIP_TOOLS.some((tool) => spawnSync(tool, ['-o', tempPath, node]).status === 0),
    );
    return copy;
  } catch {
    return node;
  }
}
