import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { explain, UserError } from '../support/errors.ts';
import { LineSplitter } from '../support/line-splitter.ts';
import type { Anchor } from './cursor.ts';

const NOTES_FOLDER = '.kjob';
const NOTE_EVERY_MS = 1000;

export type SavedRun = { pod: string; container: string; restart: number; index: number | null };

/** Beside each log: how far it goes, and whose it is. A stored format: see docs/formats.md. */
export type Note = {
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
    fs.mkdirSync(join(dir, NOTES_FOLDER), { recursive: true });
    fs.accessSync(dir, fs.constants.W_OK);
  } catch (error) {
    throw new UserError(`cannot write to --log-dir ${dir}: ${explain(error)}`, { nextStep: 'Name another folder.' });
  }
}

/** The logs that a folder holds of a Job, oldest first. With a uid, those of an earlier Job of its name are left out. */
export function savedRuns(dir: string, job: string, jobUid: string | null): SavedRun[] {
  const runs = entriesOf(join(dir, safe(job))).flatMap((pod) =>
    entriesOf(join(dir, safe(job), pod)).flatMap((file) => {
      const [, container, restart] = /^(.+)\.(\d+)\.log$/.exec(file) ?? [];
      if (container === undefined) return [];
      const run = { pod, container, restart: Number(restart), index: null };
      const { note } = new SavedLog(dir, job, run);
      const isOurs = !note || jobUid === null || note.jobUid === jobUid;
      return isOurs ? [{ ...run, index: note?.index ?? null, startedAt: note?.startedAt ?? '' }] : [];
    }),
  );
  return runs.sort((a, b) => a.startedAt.localeCompare(b.startedAt) || a.restart - b.restart);
}

/** One file of `--log-dir`. Every write names its offset, so two readers of one Job write the same bytes. */
export class SavedLog {
  readonly note: Note | undefined;
  readonly exists: boolean;
  readonly #path: string;
  readonly #notePath: string;
  #size = 0;
  #notedAt = 0;

  constructor(dir: string, job: string, { pod, container, restart }: SavedRun) {
    const name = join(safe(job), safe(pod), `${safe(container)}.${restart}`);
    this.#path = join(dir, `${name}.log`);
    this.#notePath = join(dir, NOTES_FOLDER, `${name}.json`);
    const note = readNote(this.#notePath);
    const size = fs.statSync(this.#path, { throwIfNoEntry: false })?.size ?? -1;
    this.exists = size >= 0;
    this.note = note && note.bytes <= size ? note : undefined;
  }

  /** The bytes so far, which are more than the note knows of where kjob was killed. */
  get size(): number {
    return this.#size;
  }

  /** Yields the file in whole lines. A torn last one counts only where nothing more is to come. */
  async *replay(isAllThereIs: boolean): AsyncGenerator<Buffer> {
    const splitter = new LineSplitter();
    for await (const chunk of fs.createReadStream(this.#path)) {
      const lines = splitter.push(chunk as Buffer);
      this.#size += lines.length;
      yield lines;
    }
    if (isAllThereIs) yield splitter.rest();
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

  get isNoteDue(): boolean {
    return Date.now() - this.#notedAt > NOTE_EVERY_MS;
  }

  writeNote(note: Omit<Note, 'version' | 'bytes'>): void {
    this.#notedAt = Date.now();
    fs.mkdirSync(dirname(this.#notePath), { recursive: true });
    const draft = `${this.#notePath}.${Math.random().toString(36).slice(2)}`;
    fs.writeFileSync(draft, JSON.stringify({ version: 1, bytes: this.#size, ...note } satisfies Note));
    fs.renameSync(draft, this.#notePath);
  }
}

/** Without its note a log is still printed, and matched to the cluster's by its length. */
function readNote(path: string): Note | undefined {
  try {
    const note = JSON.parse(fs.readFileSync(path, 'utf8')) as Note;
    return note.version === 1 ? note : undefined;
  } catch {
    return undefined;
  }
}

function entriesOf(folder: string): string[] {
  return fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? fs.readdirSync(folder).sort() : [];
}

/** Real names pass unchanged; nothing that a server sends can leave the folder. */
const safe = (name: string): string => name.replace(/[^\w.-]|^\.|^$/g, '_');
