import { writeFile } from 'node:fs/promises';
import { replaceFile } from '../files.ts';
import { type Bundle, MIN_NODE_VERSION, bundleEntryPoint } from './chunks.ts';
import { SCRIPT_FLAGS } from './node-flags.ts';

/** Writes the program as one file for an installed Node. The chunks are strings, which Node need not parse. */
export async function writeScript({ chunks }: Bundle, output: string): Promise<void> {
  // Targets Node 8, so that an unsupported Node can parse it and print the version error.
  const entryPoint = await bundleEntryPoint('start-script.ts', 8, { MIN_NODE_VERSION: String(MIN_NODE_VERSION) });
  const script = `#!/usr/bin/env -S node ${SCRIPT_FLAGS.join(' ')}\n'use strict';\nvar CHUNKS = ${JSON.stringify(chunks, null, 1)};\n${entryPoint}`;
  await replaceFile(output, (tempPath) => writeFile(tempPath, script, { mode: 0o755 }));
}
