import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { TOOLS } from './paths.ts';

export const run = promisify(execFile);

const KREW = 'v0.4.3';

const fromConda = (folder: string, ...packages: string[]): Promise<unknown> =>
  run('micromamba', ['create', '-y', '-q', '-p', folder, '-c', 'conda-forge', ...packages]);

const PROGRAMS = {
  krew: {
    folder: `krew-${KREW}`,
    install: (folder: string) =>
      run('go', ['install', `sigs.k8s.io/krew/cmd/krew@${KREW}`], {
        env: { ...process.env, GOBIN: join(folder, 'bin') },
      }),
  },
  stern: { folder: 'stern', install: (folder: string) => fromConda(folder, 'stern') },
  codesign: { folder: 'signer', install: (folder: string) => fromConda(folder, 'sigtool', 'cctools_osx-arm64') },
};

/** The path of a program that only tests, the benchmark or the release need. Installs it if it is missing. */
export async function ensureInstalled(name: keyof typeof PROGRAMS): Promise<string> {
  const folder = join(TOOLS, PROGRAMS[name].folder);
  const path = join(folder, 'bin', name);
  if (!existsSync(path)) await PROGRAMS[name].install(folder);
  return path;
}
