import * as fs from 'node:fs';
import { bytesOf, rawPathOf, textOf, type RawPath } from '../../code/folder.ts';
import { writeAt } from '../../support/temp-file.ts';
import { startChecksum, type ChecksumTool } from './checksum.ts';
import { entryPath, unsafeEntry } from './entry-path.ts';
import { writing } from './local-errors.ts';
import type { ArchiveEntry, ContentSink } from './tar-reader.ts';

/** Data arrives in TLS records of 16 KiB, and a write of each costs more than joining them. */
const WRITE_BYTES = 256 * 1024;

export type ReceivedFile = { size: number; checksum: string };

export type ExtractorOptions = {
  /** What the source becomes. It must not exist, and must be in a folder that nobody else can write. */
  root: string;
  /** For a single file, its name in the archive. */
  fileName: string | undefined;
  tool: ChecksumTool;
  platform: NodeJS.Platform;
  /** A path below the root as the user will know it. */
  display: (path: RawPath) => string;
  onBytes: (count: number) => void;
  warn: (message: string) => void;
};

/**
 * Writes an archive's entries below a new path. Nothing can be written elsewhere: no name has `..`, and no symbolic
 * link exists until `createLinks`, by when every parent is a real folder.
 */
export class Extractor {
  /** The path of a single file is empty. */
  readonly files = new Map<RawPath, ReceivedFile>();
  readonly #options: ExtractorOptions;
  readonly #root: RawPath;
  readonly #links = new Map<RawPath, RawPath>();
  readonly #block = Buffer.allocUnsafe(WRITE_BYTES);
  #lastFolder: RawPath | undefined;
  #descriptor: number | undefined;

  constructor(options: ExtractorOptions) {
    this.#options = options;
    this.#root = rawPathOf(options.root);
  }

  add(entry: ArchiveEntry): ContentSink | undefined {
    const path = this.#pathOf(entry.path);
    const isFile = ['File', 'OldFile', 'ContiguousFile'].includes(entry.type);
    // The top is what the pod said it was. A link there would lead the whole copy elsewhere.
    const fitsTop = this.#options.fileName === undefined ? entry.type === 'Directory' : isFile;
    if (path === '' && !fitsTop) throw unsafeEntry(entry.path);
    return this.#writing(path, () => {
      if (path !== '') this.#makeFolder(path.slice(0, Math.max(0, path.lastIndexOf('/'))));
      if (isFile) return this.#openFile(path, entry);
      if (entry.type === 'Directory') this.#makeFolder(path, (entry.mode & 0o777) | 0o700);
      else if (entry.type === 'SymbolicLink') this.#links.set(path, entry.target);
      else if (entry.type === 'Link') this.#hardLink(path, entry.target);
      else this.#options.warn(`skipped "${this.#options.display(path)}", which is not a file, a folder or a link`);
      return undefined;
    });
  }

  remove(path: RawPath): void {
    this.files.delete(path);
    this.#writing(path, () => fs.rmSync(this.#locate(path), { force: true }));
  }

  /** No entry may be added after this. */
  createLinks(): void {
    for (const [path, target] of this.#links) {
      if (target === '' || target.includes('\0')) throw unsafeEntry(path);
      this.#writing(path, () => {
        try {
          fs.symlinkSync(bytesOf(target), this.#locate(path));
        } catch (error) {
          // Windows needs a privilege for links, and FAT has none.
          if (!['EPERM', 'ENOTSUP'].includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
          this.#options.warn(
            `skipped "${this.#options.display(path)}", a link to "${textOf(target)}": not allowed here`,
          );
        }
      });
    }
  }

  /** Closes the file that is being written, if any. */
  close(): void {
    const descriptor = this.#descriptor;
    this.#descriptor = undefined;
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }

  #pathOf(name: RawPath): RawPath {
    const { fileName, platform } = this.#options;
    if (fileName === undefined) return entryPath(name, platform);
    if (name.replace(/^\.\//, '') !== rawPathOf(fileName)) throw unsafeEntry(name);
    return '';
  }

  #openFile(path: RawPath, { mode, size }: ArchiveEntry): ContentSink {
    const descriptor = (this.#descriptor = fs.openSync(this.#locate(path), 'wx', (mode & 0o777) | 0o600));
    const checksum = startChecksum(this.#options.tool);
    const block = this.#block;
    let [position, filled] = [0, 0];
    const flush = (): void => {
      const bytes = block.subarray(0, filled);
      this.#writing(path, () => writeAt(descriptor, bytes, position));
      checksum.update(bytes);
      [position, filled] = [position + filled, 0];
    };
    return {
      write: (bytes) => {
        for (let start = 0; start < bytes.length;) {
          const count = bytes.copy(block, filled, start);
          start += count;
          if ((filled += count) === block.length) flush();
        }
        this.#options.onBytes(bytes.length);
      },
      end: () => {
        flush();
        // NFS reports a full disk only here.
        this.#writing(path, () => this.close());
        this.files.set(path, { size, checksum: checksum.digest('hex') });
      },
    };
  }

  #hardLink(path: RawPath, targetName: RawPath): void {
    const target = this.#pathOf(targetName);
    const [file, link] = [this.files.get(target), this.#links.get(target)];
    if (link !== undefined) return void this.#links.set(path, link);
    if (!file) throw unsafeEntry(targetName);
    try {
      fs.linkSync(this.#locate(target), this.#locate(path));
    } catch {
      // Not every file system has hard links. Any other cause fails the copy too.
      fs.copyFileSync(this.#locate(target), this.#locate(path), fs.constants.COPYFILE_EXCL);
    }
    this.files.set(path, file);
    this.#options.onBytes(file.size);
  }

  #makeFolder(path: RawPath, mode = 0o777): void {
    if (path !== this.#lastFolder) fs.mkdirSync(this.#locate(path), { recursive: true, mode });
    this.#lastFolder = path;
  }

  #locate(path: RawPath): Buffer {
    return bytesOf(path === '' ? this.#root : `${this.#root}/${path}`);
  }

  #writing<T>(path: RawPath, write: () => T): T {
    return writing(() => this.#options.display(path), write);
  }
}
