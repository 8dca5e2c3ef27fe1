import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { replaceFile, sha256 } from '../files.ts';
import { TOOLS } from '../paths.ts';

/** GNU strip reads its own architecture only. */
const STRIPPERS = ['llvm-strip', 'strip'];

/**
 * Node without its symbols, a seventh smaller, or Node as it is where no tool can strip it.
 * It must be stripped before the program goes in: afterwards that breaks it.
 */
export async function stripped(node: string): Promise<string> {
  const copy = join(TOOLS, 'stripped-node', sha256(readFileSync(node)).slice(0, 16));
  if (existsSync(copy)) return copy;
  try {
    await replaceFile(copy, (draft) => STRIPPERS.some((tool) => spawnSync(tool, ['-o', draft, node]).status === 0));
    return copy;
  } catch {
    return node;
  }
}
