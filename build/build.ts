// npm run build: the script and the executable. npm run bundle: the script alone.
import { writeFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { bundle } from './bundle/chunks.ts';
import { writeScript } from './bundle/script.ts';
import { DIST, EXECUTABLE, SCRIPT } from './paths.ts';
import { packageNotices } from './release/notices.ts';

const program = await bundle();
await writeScript(program, SCRIPT);
await writeFile(join(DIST, 'NOTICES'), packageNotices(program));
console.error(`built ${relative('.', SCRIPT)}`);

if (!process.argv.includes('--script-only')) {
  const { writeExecutable } = await import('./bundle/executable.ts');
  const { stripSymbols } = await import('./bundle/strip.ts');
  const node = process.platform === 'linux' ? await stripSymbols(process.execPath) : process.execPath;
  await writeExecutable(program, { platform: process.platform, arch: process.arch, node }, EXECUTABLE);
  console.error(`built ${relative('.', EXECUTABLE)}`);
}
