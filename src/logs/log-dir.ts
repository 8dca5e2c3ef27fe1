import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import type { LogOrigin } from '../events/events.ts';
import { noteIgnored } from '../support/debug.ts';
import { explain, UserError } from '../support/errors.ts';
import { LineSplitter } from '../support/line-splitter.ts';
import type { Anchor } from './cursor.ts';

const METADATA_FOLDER = '.kjob';

/** Saved for each log: how far it goes, and which Job it belongs to. A stored format: see docs/formats.md. */
export type LogMetadata = {
  version: 1;
  jobUid: string;
  index: number | null;
  /** When the container started, which orders the files. */
  startedAt: string | null;
  /** The anchor is that of the line which ends at this offset. */
  bytes: number;
  anchor: Anchor | null;
  complete: boolean;
};

export function prepareLogDir(dir: string): void {
  try {
    fs.mkdirSync(join(dir, METADATA_FOLDER), { recursive: true });
    fs.accessSync(dir, fs.constants.W_OK);
  } catch (error) {
    throw new UserError(`cannot write to --log-dir ${dir}: ${explain(error)}`, { nextStep: 'Name another folder.' });
  }
}

/** The logs that a folder holds of a Job, oldest first. With a uid, those of an earlier Job of its name are left out. */
export function listSavedLogs(dir: string, job: string, jobUid: string | null): LogOrigin[] {
  const logs = entriesOf(join(dir, safeName(job))).flatMap((pod) =>
    entriesOf(join(dir, safeName(job), pod)).flatMap((file) => {
      const [, container, restart] = /^(.+)\.(\d+)\.log$/.exec(file) ?? [];
      if (container === undefined) return [];
      const origin = { pod, container, restart: Number(restart), index: null };
      const { metadata } = new SavedLog(dir, job, origin);
      const isOurs = !metadata || jobUid === null || metadata.jobUid === jobUid;
      return isOurs ? [{ ...origin, index: metadata?.index ?? null, startedAt: metadata?.startedAt ?? '' }] : [];
    }),
  );
  return logs.sort((a, b) => a.startedAt.localeCompare(b.startedAt) || a.restart - b.restart);
}

/** One file of `--log-dir`. Every write names its offset, so two readers of one Job write the same bytes. */
export class SavedLog {
  readonly metadata: LogMetadata | undefined;
  readonly exists: boolean;
  readonly #path: string;
  readonly #metadataPath: string;
  #size = 0;

  constructor(dir: string, job: string, { pod, container, restart }: LogOrigin) {
    const name = join(safeName(job), safeName(pod), `${safeName(container)}.${restart}`);
    this.#path = join(dir, `${name}.log`);
    this.#metadataPath = join(dir, METADATA_FOLDER, `${name}.json`);
    const metadata = readMetadata(this.#metadataPath);
    const size = fs.statSync(this.#path, { throwIfNoEntry: false })?.size ?? -1;
    this.exists = size >= 0;
    this.metadata = metadata && metadata.bytes <= size ? metadata : undefined;
  }

  /** The bytes so far. If kjob was killed, they are more than the metadata records. */
  get size(): number {
    return this.#size;
  }

  /** Yields the file in whole lines. A last one without a newline is left out where the cluster will send it again. */
  async *replay(includesPartialLine: boolean): AsyncGenerator<Buffer> {
    const splitter = new LineSplitter();
    for await (const chunk of fs.createReadStream(this.#path)) {
      const lines = splitter.push(chunk as Buffer);
      this.#size += lines.length;
      yield lines;
    }
    if (includesPartialLine) yield splitter.rest();
  }

  append(bytes: Buffer): void {
    if (this.#size === 0) fs.mkdirSync(dirname(this.#path), { recursive: true });
    const file = fs.openSync(this.#path, fs.constants.O_WRONLY | fs.constants.O_CREAT);
    try {
      for (let done = 0; done < bytes.length;) done += fs.writeSync(file, bytes, done, undefined, this.#size + done);
      this.#size += bytes.length;
    } finally {
      fs.closeSync(file);
    }
  }

  writeMetadata(metadata: Omit<LogMetadata, 'version' | 'bytes'>): void {
    fs.mkdirSync(dirname(this.#metadataPath), { recursive: true });
    const temporaryPath = `${this.#metadataPath}.${Math.random().toString(36).slice(2)}`;
    fs.writeFileSync(
      temporaryPath,
      JSON.stringify({ version: 1, bytes: this.#size, ...metadata } satisfies LogMetadata),
    );
    fs.renameSync(temporaryPath, this.#metadataPath);
  }
}

/** Without its metadata a log is still printed, and matched to the cluster's by its length. */
function readMetadata(path: string): LogMetadata | undefined {
  try {
    const metadata = JSON.parse(fs.readFileSync(path, 'utf8')) as LogMetadata;
    return metadata.version === 1 ? metadata : undefined;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ENOENT' ? undefined : noteIgnored(`read ${path}`, error);
  }
}

function entriesOf(folder: string): string[] {
  return fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? fs.readdirSync(folder).sort() : [];
}

/** Real names pass unchanged; nothing that a server sends can leave the folder. */
const safeName = (name: string): string => name.replace(/[^\w.-]|^\.|^$/g, '_');
