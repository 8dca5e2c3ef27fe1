import { mkdirSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { ensureInstalled } from '../../build/programs.ts';
import { IMAGE } from './jobs.ts';
import type { Sandbox } from './sandbox.ts';
import type { Stage } from './stage.ts';

/** Installs with the real krew, offline, and returns the folder that it puts plugins in. */
export async function installWithKrew(sandbox: Sandbox, manifest: string, archive: string): Promise<string> {
  const env = { KREW_ROOT: join(sandbox.dir, 'krew'), KREW_NO_UPGRADE_CHECK: '1' };
  const args = ['install', `--manifest=${manifest}`, `--archive=${archive}`];
  await sandbox
    .start(await ensureInstalled('krew'), args, { env })
    .expect({ code: 0, stderr: /Installed plugin: kjob/ });
  return join(env.KREW_ROOT, 'bin');
}

/** Runs a Job through kubectl, with nothing on PATH but kubectl and these folders. */
export async function runsAJob(stage: Stage, folders: string[]): Promise<void> {
  const { lines } = await stage.shell('command -v kubectl').expect({ code: 0 });
  const alone = join(stage.dir, 'kubectl-alone');
  mkdirSync(alone);
  symlinkSync(String(lines[0]), join(alone, 'kubectl'));
  const args = ['kjob', 'run', `--image=${IMAGE}`, '--', 'sh', '-c', 'echo installed; exit 7'];
  const env = { PATH: [alone, ...folders].join(delimiter) };
  await stage.start('kubectl', args, { env }).expect({ code: 7, stdout: 'installed\n' });
}
