import * as fs from 'node:fs';
import { join } from 'node:path';
import type { LogOrigin } from '../events/events.ts';
import { explain, UserError } from '../support/errors.ts';
import { readMetadata } from './saved/metadata.ts';

const METADATA_FOLDER = '.kjob';

/** Called with an error of the local disk. Such a fault never stops the logs. */
export type OnDiskError = (error: unknown) => void;

export function prepareLogDir(dir: string): void {
  try {
    fs.mkdirSync(join(dir, METADATA_FOLDER), { recursive: true });
    fs.accessSync(dir, fs.constants.W_OK);
  } catch (error) {
    throw new UserError(`cannot write to --log-dir ${dir}: ${explain(error)}`, { nextStep: 'Name another folder.' });
  }
}

export function pathsOf(dir: string, job: string, origin: Omit<LogOrigin, 'index'>): { log: string; metadata: string } {
  const name = join(safeName(job), safeName(origin.pod), `${safeName(origin.container)}.${origin.restart}`);
  return { log: join(dir, `${name}.log`), metadata: join(dir, METADATA_FOLDER, `${name}.json`) };
}

/** The logs that a folder holds of a Job, oldest first. With a uid, those of an earlier Job of its name are left out. */
export function listSavedLogs(
  dir: string,
  job: { name: string; uid: string | null },
  onError: OnDiskError,
): LogOrigin[] {
  const folder = join(dir, safeName(job.name));
  const logs = entriesOf(folder, onError).flatMap((pod) =>
    entriesOf(join(folder, pod), onError).flatMap((file) => {
      const [, container, restart] = /^(.+)\.(\d+)\.log$/.exec(file) ?? [];
      if (container === undefined) return [];
      const origin = { pod, container, restart: Number(restart) };
      const metadata = readMetadata(pathsOf(dir, job.name, origin).metadata);
      const isOurs = !metadata || job.uid === null || metadata.jobUid === job.uid;
      return isOurs ? [{ ...origin, index: metadata?.index ?? null, startedAt: metadata?.startedAt ?? '' }] : [];
    }),
  );
  return logs.sort((a, b) => a.startedAt.localeCompare(b.startedAt) || a.restart - b.restart);
}

function entriesOf(folder: string, onError: OnDiskError): string[] {
  try {
    return fs.readdirSync(folder).sort();
  } catch (error) {
    // A stray file holds no logs. If it is in the way of one, writing that reports it.
    if (!['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) onError(error);
    return [];
  }
}

/** Real names pass unchanged; nothing that a server sends can leave the folder. */
const safeName = (name: string): string => name.replace(/[^\w.-]|^\.|^$/g, '_');
