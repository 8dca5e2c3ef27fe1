import { isUtf8 } from 'node:buffer';
import { bytesOf } from '../../code/folder.ts';
import { END_OF_ARCHIVE, tarHeader, tarPadding } from '../../code/tar.ts';
import type { LocalEntry, LocalFile, LocalSource } from './local-source.ts';
import { BLOCK_BYTES } from './scripts.ts';

/** The copy's name in the staging folder. */
export const STAGED_NAME = 'partial';

/** An archive is stored in the pod before it is unpacked, so it takes this much more room there. */
const ARCHIVE_BYTES = 16 * 2 ** 20;
const MAX_ARCHIVED_FILE_BYTES = 8 * 2 ** 20;
const RANGE_BYTES = 128 * 2 ** 20;
const MIN_RANGE_BYTES = 4 * 2 ** 20;

/** What one command in the pod receives and checks, and what is sent again after a break. */
export type UploadPart =
  | { kind: 'archive'; entries: LocalEntry[]; bytes: number }
  | { kind: 'range'; file: LocalFile; start: number; bytes: number };

/** The archives create every entry, a large file as an empty one. The ranges then fill those. */
export function planParts(entries: readonly LocalEntry[]): { archives: UploadPart[]; ranges: UploadPart[] } {
  const archives: Extract<UploadPart, { kind: 'archive' }>[] = [];
  const ranges: UploadPart[] = [];
  for (const entry of entries) {
    let archive = archives.at(-1);
    if (!archive || archive.bytes >= ARCHIVE_BYTES) {
      archives.push((archive = { kind: 'archive', entries: [], bytes: END_OF_ARCHIVE.length }));
    }
    const size = archivedSize(entry);
    archive.entries.push(entry);
    archive.bytes += headerOf(entry).length + size + tarPadding(size).length;
    if (entry.kind !== 'file' || size === entry.size) continue;
    for (let start = 0; start < entry.size; start += RANGE_BYTES) {
      ranges.push({ kind: 'range', file: entry, start, bytes: Math.min(RANGE_BYTES, entry.size - start) });
    }
  }
  return { archives, ranges };
}

/** On a link that keeps breaking, smaller parts get through. */
export function splitPart(part: UploadPart): [UploadPart, UploadPart] | undefined {
  if (part.kind === 'archive' || part.bytes <= MIN_RANGE_BYTES) return undefined;
  const half = Math.floor(part.bytes / 2 / BLOCK_BYTES) * BLOCK_BYTES;
  return [
    { ...part, bytes: half },
    { ...part, start: part.start + half, bytes: part.bytes - half },
  ];
}

/** Exactly `part.bytes` bytes. `onContent` is given the count of those that are files' content. */
export function* bytesOfPart(
  part: UploadPart,
  source: LocalSource,
  onContent: (count: number) => void,
): Generator<Buffer> {
  function* content(file: LocalFile, start: number, length: number): Generator<Buffer, void> {
    for (const chunk of source.read(file, start, length)) {
      yield chunk;
      onContent(chunk.length);
    }
  }
  if (part.kind === 'range') return yield* content(part.file, part.start, part.bytes);
  for (const entry of part.entries) {
    const size = archivedSize(entry);
    yield headerOf(entry);
    if (entry.kind === 'file') yield* content(entry, 0, size);
    yield tarPadding(size);
  }
  yield END_OF_ARCHIVE;
}

/** A range names its file in an argument, which must be UTF-8. */
function archivedSize(entry: LocalEntry): number {
  if (entry.kind !== 'file') return 0;
  return entry.size > MAX_ARCHIVED_FILE_BYTES && isUtf8(bytesOf(entry.path)) ? 0 : entry.size;
}

function headerOf(entry: LocalEntry): Buffer {
  const path = STAGED_NAME + entry.path + (entry.kind === 'folder' ? '/' : '');
  const target = entry.kind === 'link' ? entry.target : undefined;
  return tarHeader({ path, size: archivedSize(entry), isExecutable: false, target }, entry.mode);
}
