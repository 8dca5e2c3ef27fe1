import { createHash } from 'node:crypto';
import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { pipeline, Readable } from 'node:stream';
import { createGzip } from 'node:zlib';
import { UserError } from '../support/errors.ts';
import { readCapped } from '../support/read-file.ts';
import { looksLikeCredential } from './credentials.ts';
import type { CodeEntry } from './entries.ts';
import type { CodeHost, Folder, RawPath } from './folder.ts';
import { MAX_ARCHIVE_BYTES, MAX_UNPACKED_BYTES, tooLarge } from './limits.ts';
import { END_OF_ARCHIVE, tarHeader, tarPadding } from './tar.ts';

/** Each write to zlib is a trip to another thread, so small files are written together. */
const BATCH_BYTES = 256 * 1024;
/** The gzip header names the operating system here. */
const GZIP_OS = { offset: 9, unix: 3 };
/** In case the file has been replaced by a link or a pipe since it was listed. Windows has neither flag. */
const OPEN_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

export type Archive = {
  /** A tar.gz. */
  bytes: Buffer;
  /** SHA-256 of the paths, kinds and contents. It is a stored format, and depends on neither tar nor zlib. */
  digest: string;
  credentials: RawPath[];
};

export async function createArchive(folder: Folder, entries: readonly CodeEntry[], host: CodeHost): Promise<Archive> {
  if (entries.reduce((sum, { size }) => sum + size, 0) > MAX_UNPACKED_BYTES)
    throw tooLarge(folder, entries, 'unpacked');
  const digest = createHash('sha256');
  const credentials: RawPath[] = [];

  function* packEntry(entry: CodeEntry): Generator<Buffer> {
    const { path, size, mode, target } = entry;
    let isFirst = true;
    for (const piece of target === undefined ? readUnchanged(folder, entry) : [Buffer.from(target, 'latin1')]) {
      if (isFirst) {
        // Windows has no executable bit.
        const isExecutable = host.platform === 'win32' ? piece.toString('latin1', 0, 2) === '#!' : (mode & 0o100) !== 0;
        const kind = target !== undefined ? 'link' : isExecutable ? 'executable' : 'file';
        digest.update(`${kind} ${target?.length ?? size} ${path}\0`, 'latin1');
        if (kind !== 'link' && size > 0 && looksLikeCredential(path, piece)) credentials.push(path);
        yield tarHeader({ path, size, isExecutable, target });
      }
      isFirst = false;
      digest.update(piece);
      if (target === undefined) yield piece;
    }
    yield tarPadding(size);
  }

  function* packAll(): Generator<Buffer> {
    for (const entry of entries) yield* packEntry(entry);
    yield END_OF_ARCHIVE;
  }

  const bytes = await gzipUpTo(MAX_ARCHIVE_BYTES, inBatches(packAll()), host.signal);
  if (!bytes) throw tooLarge(folder, entries, 'compressed');
  return { bytes, digest: digest.digest('hex'), credentials };
}

/** The file's content, in at least one piece. */
function* readUnchanged(folder: Folder, entry: CodeEntry): Generator<Buffer> {
  const { path, size } = entry;
  const descriptor = folder.read(path, (location) => openSync(location, OPEN_FLAGS));
  try {
    let offset = 0;
    do {
      const piece = Buffer.allocUnsafe(Math.min(BATCH_BYTES, size - offset));
      const length = folder.read(path, () => readSync(descriptor, piece));
      if (length === 0 && size > 0) throw changed(folder, path);
      offset += length;
      yield piece.subarray(0, length);
    } while (offset < size);
    const now = fstatSync(descriptor);
    const isSame = (['ino', 'size', 'mtimeMs', 'ctimeMs'] as const).every((field) => now[field] === entry[field]);
    if (!isSame) throw changed(folder, path);
  } finally {
    closeSync(descriptor);
  }
}

function changed(folder: Folder, path: RawPath): UserError {
  return new UserError(`"${folder.display(path)}" changed while --code was reading it`, {
    nextStep: 'Try again. If a program keeps writing to it, list it in .kjobignore.',
  });
}

function* inBatches(pieces: Iterable<Buffer>): Generator<Buffer> {
  const batch: Buffer[] = [];
  let length = 0;
  for (const piece of pieces) {
    batch.push(piece);
    length += piece.length;
    if (length < BATCH_BYTES) continue;
    yield Buffer.concat(batch.splice(0));
    length = 0;
  }
  yield Buffer.concat(batch);
}

/** Undefined as soon as the output is longer than `maxBytes`. */
async function gzipUpTo(maxBytes: number, input: Iterable<Buffer>, signal: AbortSignal): Promise<Buffer | undefined> {
  // An error of either stream reaches the reader of the last.
  const gzip = pipeline(Readable.from(input, { objectMode: false }), createGzip({ chunkSize: BATCH_BYTES }), () => {});
  const bytes = await readCapped(gzip, maxBytes, signal);
  bytes?.writeUInt8(GZIP_OS.unix, GZIP_OS.offset);
  return bytes;
}
