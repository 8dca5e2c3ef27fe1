import { writeFile } from 'node:fs/promises';
import { replaceFile } from '../files.ts';
import { type Bundle, OLDEST_NODE, bundleStarter } from './chunks.ts';
import { SCRIPT_FLAGS } from './node-flags.ts';

/** Writes the program as one file for an installed Node. The chunks are strings, which Node need not parse. */
export async function writeScript({ chunks }: Bundle, output: string): Promise<void> {
  // Even a Node that is too old must get as far as saying so.
  const starter = await bundleStarter('start-script.ts', 8, { OLDEST_NODE: String(OLDEST_NODE) });
  const script = `#!/usr/bin/env -S node ${SCRIPT_FLAGS.join(' ')}\n'use strict';\nvar CHUNKS = ${JSON.stringify(chunks, null, 1)};\n${starter}`;
  await replaceFile(output, (draft) => writeFile(draft, script, { mode: 0o755 }));
}
