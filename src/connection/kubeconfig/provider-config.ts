import { realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { toYaml } from '../../yaml/write.ts';
import { Fields } from './fields.ts';
import { readKubeconfigFile } from './load.ts';

const LOCK_TRIES = 20;
const LOCK_PAUSE_MS = 50;

/** A user's `auth-provider.config` as it stands in the file now, if the file can still be read. */
export function rereadProviderConfig(file: string, userName: string): Fields | undefined {
  try {
    return statSync(file).isFile() ? providerOf(readKubeconfigFile(file), file, userName).child('config') : undefined;
  } catch {
    return undefined;
  }
}

/** Rewrites the file under kubectl's lock. As when kubectl does it, comments are lost. */
export async function saveProviderConfig(file: string, userName: string, changes: object): Promise<void> {
  const path = realpathSync(file);
  const draft = `${path}.kjob-draft`;
  await takeLock(`${file}.lock`);
  try {
    const kubeconfig = readKubeconfigFile(file);
    Object.assign(providerOf(kubeconfig, file, userName).raw('config') as object, changes);
    rmSync(draft, { force: true });
    writeFileSync(draft, toYaml(kubeconfig), { mode: statSync(path).mode, flag: 'wx' });
    renameSync(draft, path);
  } finally {
    rmSync(`${file}.lock`, { force: true });
  }
}

function providerOf(kubeconfig: unknown, file: string, userName: string): Fields {
  const entry = new Fields(kubeconfig, file).children('users').find((user) => user.text('name') === userName);
  if (!entry) throw new Error(`user "${userName}" is no longer in it`);
  return entry.child('user').child('auth-provider');
}

async function takeLock(lock: string): Promise<void> {
  for (let tries = 1; ; tries++) {
    try {
      return writeFileSync(lock, '', { flag: 'wx' });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST' || tries === LOCK_TRIES) throw error;
      await sleep(LOCK_PAUSE_MS);
    }
  }
}
