import { Header } from 'tar/header';
import { Pax } from 'tar/pax';
import { rawPathOf, type RawPath } from '../../code/folder.ts';

const BLOCK_BYTES = 512;
const MAX_METADATA_BYTES = 2 ** 20;
const METADATA_TYPES = ['NextFileHasLongPath', 'NextFileHasLongLinkpath', 'ExtendedHeader', 'GlobalExtendedHeader'];

export type ArchiveEntry = { type: Header['type']; path: RawPath; target: RawPath; mode: number; size: number };

/** Receives the content of one entry. */
export type ContentSink = { write(bytes: Buffer): void; end(): void };

export class DamagedArchive extends Error {
  override readonly name = 'DamagedArchive';
}

/**
 * Splits a tar stream into entries. The tar package decodes the headers. Its own parser decodes names as UTF-8, one
 * chunk at a time, which changes a name that is not UTF-8 or that spans two chunks.
 */
export class TarReader {
  readonly #onEntry: (entry: ArchiveEntry) => ContentSink | undefined;
  readonly #block = Buffer.alloc(BLOCK_BYTES);
  #blockLength = 0;
  #content: ContentSink | undefined;
  #contentLeft = 0;
  #paddingLeft = 0;
  /** What metadata entries have said about the next entry. */
  #next: Partial<ArchiveEntry> = {};
  #offset = 0;
  #hasEnded = false;

  constructor(onEntry: (entry: ArchiveEntry) => ContentSink | undefined) {
    this.#onEntry = onEntry;
  }

  /** How many bytes it has been given. */
  get offset(): number {
    return this.#offset;
  }

  /** Whether the mark at the end of the archive has come. */
  get hasEnded(): boolean {
    return this.#hasEnded;
  }

  write(chunk: Buffer): void {
    this.#offset += chunk.length;
    for (let rest = chunk; rest.length > 0 && !this.#hasEnded;) rest = rest.subarray(this.#consume(rest));
  }

  #consume(bytes: Buffer): number {
    if (this.#contentLeft > 0) {
      const content = bytes.subarray(0, Math.min(bytes.length, this.#contentLeft));
      this.#content?.write(content);
      this.#contentLeft -= content.length;
      if (this.#contentLeft === 0) this.#content?.end();
      return content.length;
    }
    if (this.#paddingLeft > 0) {
      const length = Math.min(bytes.length, this.#paddingLeft);
      this.#paddingLeft -= length;
      return length;
    }
    const length = bytes.copy(this.#block, this.#blockLength);
    this.#blockLength = (this.#blockLength + length) % BLOCK_BYTES;
    if (this.#blockLength === 0) this.#startEntry();
    return length;
  }

  #startEntry(): void {
    const header = decodeHeader(this.#block);
    this.#hasEnded = header.nullBlock;
    if (this.#hasEnded) return;
    const { type, mode = 0, size = 0 } = header;
    if (METADATA_TYPES.includes(type)) return this.#expect(size, this.#metadataSink(type, size));
    const entry = { type, mode, size, ...namesIn(this.#block), ...this.#next };
    this.#next = {};
    this.#expect(entry.size, this.#onEntry(entry));
  }

  #expect(size: number, content: ContentSink | undefined): void {
    this.#content = content;
    this.#contentLeft = size;
    this.#paddingLeft = (BLOCK_BYTES - (size % BLOCK_BYTES)) % BLOCK_BYTES;
    if (size === 0) content?.end();
  }

  #metadataSink(type: Header['type'], size: number): ContentSink {
    if (size > MAX_METADATA_BYTES) throw new DamagedArchive('a name in it is too long');
    const chunks: Buffer[] = [];
    return {
      write: (bytes) => void chunks.push(Buffer.from(bytes)),
      end: () => void (this.#next = { ...this.#next, ...metadataIn(type, Buffer.concat(chunks)) }),
    };
  }
}

function decodeHeader(block: Buffer): Header {
  try {
    const header = new Header(block);
    if (header.nullBlock || header.cksumValid) return header;
  } catch (cause) {
    throw new DamagedArchive('a header in it is invalid', { cause });
  }
  throw new DamagedArchive('a header in it is invalid');
}

const untilNul = (bytes: Buffer): RawPath => bytes.toString('latin1').split('\0', 1)[0] ?? '';

function namesIn(block: Buffer): Pick<ArchiveEntry, 'path' | 'target'> {
  const field = (start: number, length: number): RawPath => untilNul(block.subarray(start, start + length));
  // GNU's format, whose magic ends in a space, has no prefix field.
  const prefix = field(257, 6) === 'ustar' ? field(345, 155) : '';
  return { path: (prefix && `${prefix}/`) + field(0, 100), target: field(157, 100) };
}

function metadataIn(type: Header['type'], body: Buffer): Partial<ArchiveEntry> {
  if (type === 'NextFileHasLongPath') return { path: untilNul(body) };
  if (type === 'NextFileHasLongLinkpath') return { target: untilNul(body) };
  if (type !== 'ExtendedHeader') return {};
  const { path, linkpath, size } = Pax.parse(body.toString());
  if (size !== undefined && !(Number.isSafeInteger(size) && size >= 0)) throw new DamagedArchive('a size is invalid');
  return {
    ...(path !== undefined && { path: rawPathOf(String(path)) }),
    ...(linkpath !== undefined && { target: rawPathOf(String(linkpath)) }),
    ...(size !== undefined && { size }),
  };
}
