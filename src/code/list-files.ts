import { accessSync, constants, existsSync, opendirSync, type Dirent } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { readEntry, type CodeEntry } from './entries.ts';
import type { CodeHost, Folder, RawPath } from './folder.ts';
import { ignoredAmong, readGitRules, type GitRules } from './git-rules.ts';
import type { Git } from './git.ts';
import { Kjobignore } from './ignore-files.ts';
import { MAX_ENTRIES, tooManyFiles } from './limits.ts';

/** What venv, virtualenv, uv and conda put at the top of an environment. */
const ENVIRONMENT_MARKERS = ['pyvenv.cfg', 'conda-meta/history'];

export type FileList = {
  /** Sorted by the bytes of their paths. */
  entries: CodeEntry[];
  /** Undefined outside a repository, and without git. */
  git: Git | undefined;
  /** The submodules and other repositories inside the folder. */
  nested: Git[];
  hasUntracked: boolean;
  notices: string[];
};

/**
 * The part of the walk that is inside one repository. `unlisted` is what git leaves out whether it is ignored or not:
 * sockets, pipes and folders that cannot be read.
 */
type Repository = { prefix: RawPath; rules: GitRules; unlisted: RawPath[] };

/** `git` decides, unless it leaves out a folder that .kjobignore adds back: `all` of it, or only something inside it (`none`). */
type Selection = 'git' | 'all' | 'none';

/** Walks the disk, and so never finds what was deleted or is outside a sparse checkout. It enters no ignored folder. */
export function listFiles(folder: Folder, outputs: readonly RawPath[], host: CodeHost): Promise<FileList> {
  return new FileWalk(folder, outputs, host).run();
}

class FileWalk {
  readonly #folder: Folder;
  readonly #outputs: readonly RawPath[];
  readonly #host: CodeHost;
  readonly #kjobignore: Kjobignore;
  readonly #paths: RawPath[] = [];
  readonly #nested: Git[] = [];
  readonly #notices: string[] = [];
  #hasUntracked = false;
  #folderCount = 0;

  constructor(folder: Folder, outputs: readonly RawPath[], host: CodeHost) {
    this.#folder = folder;
    this.#outputs = outputs;
    this.#host = host;
    this.#kjobignore = new Kjobignore(folder);
  }

  async run(): Promise<FileList> {
    const git = await this.#addRepository('', 'git');
    const entries = this.#paths.sort().map((path) => readEntry(this.#folder, path));
    return { entries, git, nested: this.#nested, hasUntracked: this.#hasUntracked, notices: this.#notices };
  }

  async #addRepository(prefix: RawPath, selection: Selection): Promise<Git | undefined> {
    const top = prefix ? this.#folder.subfolder(prefix) : this.#folder;
    const rules = await readGitRules(top, this.#host, prefix ? undefined : this.#kjobignore);
    if (rules.notice) this.#notices.push(rules.notice);
    const repository: Repository = { prefix, rules, unlisted: [] };
    await this.#addFolder(prefix, selection, repository);
    const ignored = new Set(await ignoredAmong(top, repository.unlisted, this.#host));
    // Reading these fails, with an error that says why.
    for (const path of repository.unlisted.filter((one) => !ignored.has(one))) {
      if (path.endsWith('/')) await this.#addFolder(prefix + path, selection, repository);
      else readEntry(this.#folder, prefix + path);
    }
    return rules.git;
  }

  async #addFolder(folder: RawPath, selection: Selection, repository: Repository): Promise<void> {
    // Ctrl-C is noticed only in the event loop.
    await setImmediate();
    this.#host.signal.throwIfAborted();
    const subfolders: [RawPath, Selection][] = [];
    for (const [name, entry] of readFolder(this.#folder, folder)) {
      const path = folder + name + (entry.isDirectory() ? '/' : '');
      const override = this.#kjobignore.includes(path);
      if (name === '.git' || override === false) continue;
      const inRepository = path.slice(repository.prefix.length);
      const isListed = selection === 'git' && repository.rules.includes(inRepository);
      if (override || selection === 'all' || isListed) {
        if (entry.isDirectory()) subfolders.push([path, isListed ? 'git' : 'all']);
        else this.#addFile(path, repository.rules.isTracked(inRepository));
      } else if (entry.isDirectory() && this.#kjobignore.reachesInto(path)) subfolders.push([path, 'none']);
      else if (selection === 'git' && !this.#canGitList(path, entry)) repository.unlisted.push(inRepository);
    }
    for (const [path, inner] of subfolders) await this.#addSubfolder(path, inner, repository);
  }

  async #addSubfolder(path: RawPath, selection: Selection, repository: Repository): Promise<void> {
    const holds = (name: string): boolean => existsSync(this.#folder.locate(path + name));
    if (ENVIRONMENT_MARKERS.some(holds)) return;
    this.#folderCount++;
    this.#checkCount();
    if (!holds('.git')) return this.#addFolder(path, selection, repository);
    this.#hasUntracked ||= !repository.rules.isTracked(path.slice(repository.prefix.length));
    const git = await this.#addRepository(path, selection === 'none' ? 'none' : 'git');
    if (git) this.#nested.push(git);
  }

  #addFile(path: RawPath, isTracked: boolean): void {
    if (!isTracked && this.#outputs.some((output) => path === output || path.startsWith(`${output}/`))) return;
    this.#paths.push(path);
    this.#hasUntracked ||= !isTracked;
    this.#checkCount();
  }

  #checkCount(): void {
    if (this.#paths.length + this.#folderCount > MAX_ENTRIES) throw tooManyFiles(this.#folder, this.#paths);
  }

  #canGitList(path: RawPath, entry: Dirent<Buffer>): boolean {
    if (!entry.isDirectory()) return entry.isFile() || entry.isSymbolicLink();
    try {
      accessSync(this.#folder.locate(path), constants.R_OK | constants.X_OK);
      return true;
    } catch {
      return false;
    }
  }
}

/** One entry at a time, since a folder can hold a million ignored files. */
function* readFolder(folder: Folder, path: RawPath): Generator<[name: RawPath, entry: Dirent<Buffer>]> {
  // Node's types lack the encoding "buffer" here.
  const options = { encoding: 'buffer' as BufferEncoding, bufferSize: 1024 };
  const listing = folder.read(path, (location) => opendirSync(location, options));
  try {
    for (let entry; (entry = folder.read(path, () => listing.readSync() as Dirent<Buffer> | null));) {
      yield [entry.name.toString('latin1'), entry];
    }
  } finally {
    listing.closeSync();
  }
}
