import { realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { noteIgnored } from '../../support/debug.ts';
import { toYaml } from '../../yaml/write.ts';
import { ConfigFields } from './fields.ts';
import { readKubeconfigFile } from './load.ts';

const MAX_LOCK_ATTEMPTS = 20;
const LOCK_RETRY_MS = 50;

/** A user's `auth-provider.config` as it is in the file now. Undefined if the file cannot be read again. */
export function rereadProviderConfig(file: string, userName: string): ConfigFields | undefined {
  try {
    return statSync(file).isFile() ? providerOf(readKubeconfigFile(file), file, userName).child('config') : undefined;
  } catch (error) {
    return noteIgnored(`reload ${file}`, error);
  }
}

/** Rewrites the file under kubectl's lock. As when kubectl does it, comments are lost. */
export async function saveProviderConfig(file: string, userName: string, changes: object): Promise<void> {
  const path = realpathSync(file);
  const tempPath = `${path}.kjob-draft`;
  await acquireLock(`${file}.lock`);
  try {
    const kubeconfig = readKubeconfigFile(file);
    Object.assign(providerOf(kubeconfig, file, userName).raw('config') as object, changes);
    rmSync(tempPath, { force: true });
    writeFileSync(tempPath, toYaml(kubeconfig), { mode: statSync(path).mode, flag: 'wx' });
    renameSync(tempPath, path);
  } finally {
    rmSync(`${file}.lock`, { force: true });
  }
}

function providerOf(kubeconfig: unknown, file: string, userName: string): ConfigFields {
  const entry = new ConfigFields(kubeconfig, file).children('users').find((user) => user.text('name') === userName);
  if (!entry) throw new Error(`user "${userName}" is no longer in it`);
  return entry.child('user').child('auth-provider');
}

async function acquireLock(lock: string): Promise<void> {
  for (let attempts = 1; ; attempts++) {
    try {
      return writeFileSync(lock, '', { flag: 'wx' });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST' || attempts === MAX_LOCK_ATTEMPTS) throw error;
      await sleep(LOCK_RETRY_MS);
    }
  }
}
