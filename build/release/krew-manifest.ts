import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parse, stringify } from 'yaml';
import pkg from '../../package.json' with { type: 'json' };
import { sha256 } from '../files.ts';
import { ROOT } from '../paths.ts';

/** plugin.yaml for these archives, which will be served under `downloadUrl`. */
export function krewManifest(archives: string[], downloadUrl = ''): string {
  const manifest = parse(readFileSync(join(ROOT, 'plugin.yaml'), 'utf8'));
  manifest.spec.version = `v${pkg.version}`;
  manifest.spec.platforms = archives.map((archive) => {
    const name = basename(archive);
    const entry = manifest.spec.platforms.find(({ uri }: { uri: string }) => uri === name);
    if (!entry) throw new Error(`plugin.yaml has no platform for ${name}.`);
    return { ...entry, uri: downloadUrl.replace(/([^/])$/, '$1/') + name, sha256: sha256(readFileSync(archive)) };
  });
  return stringify(manifest, { version: '1.1', lineWidth: 0 });
}
