// Writes FILE.cache beside each FILE given. It runs as a separate process, since it changes V8's flags.
import { readFileSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';

for (const file of process.argv.slice(2)) {
  const source = readFileSync(file, 'utf8');
  // V8 caches only the functions that it has compiled, and by default compiles each at its first call.
  setFlagsFromString('--no-lazy');
  const script = new Script(source, { filename: basename(file) });
  // V8 rejects a cache that was written with different flags, so restore the default first.
  setFlagsFromString('--lazy');
  writeFileSync(`${file}.cache`, script.createCachedData());
}
