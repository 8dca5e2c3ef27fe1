import { createHash } from 'node:crypto';
import { nameOf, namespaceOf } from '../objects/kubernetes.ts';
import type { Manifest } from '../objects/manifest.ts';
import type { CodeMark } from '../objects/marks.ts';
import type { CoreObject, Draft } from './draft.ts';
import { ownedName } from './names.ts';

/** A ConfigMap holds 1 MiB. */
export const CHUNK_BYTES = 1024 * 1024;
const CHUNK_SUFFIX = /-kjob-code-[0-9a-f]{10}-\d+$/;

/** The folder of `--code`, packed. */
export type Code = {
  /** A tar.gz in pieces, each in base64. */
  chunks: string[];
  /** SHA-256 of the tar.gz. */
  checksum: string;
  files: string[];
  mark: CodeMark;
};

export function splitArchive(archive: Buffer): Pick<Code, 'chunks' | 'checksum'> {
  const chunks = Array.from({ length: Math.ceil(archive.length / CHUNK_BYTES) }, (_, index) =>
    archive.toString('base64', index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES),
  );
  return { chunks, checksum: createHash('sha256').update(archive).digest('hex') };
}

/** Their names hold the checksum, so that a sweep's points can have different code after a fix. */
export function codeChunks({ chunks, checksum }: Code, job: Manifest): (CoreObject & { immutable: true })[] {
  return chunks.map((chunk, index) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: ownedName(nameOf(job), `code-${checksum.slice(0, 10)}-${index}`), namespace: namespaceOf(job) },
    immutable: true,
    // A shell's * must list the keys in order.
    binaryData: { [`part-${String(index).padStart(2, '0')}`]: chunk },
  }));
}

/** What follows the name of the Job or sweep in the name of a chunk. Undefined for any other name. */
export const chunkSuffixOf = (name: string): string | undefined => CHUNK_SUFFIX.exec(name)?.[0];

export const isCodeChunk = (object: Manifest): boolean =>
  object.kind === 'ConfigMap' && CHUNK_SUFFIX.test(nameOf(object));

export const sizeOfChunk = ({ binaryData = {} }: CoreObject): number =>
  Object.values(binaryData).reduce((sum, text) => sum + Buffer.byteLength(text, 'base64'), 0);

/** For a dry run on the server, which need not upload the code a second time. */
export const withoutChunkData = (object: CoreObject): CoreObject =>
  isCodeChunk(object) ? { ...object, binaryData: undefined } : object;

/** For the template of a sweep, so that its points keep one copy of the code between them. */
export function withSharedCode(draft: Draft): Draft {
  const shared = draft.owned.filter(isCodeChunk);
  return shared.length === 0 ? draft : { ...draft, shared, owned: draft.owned.filter((one) => !isCodeChunk(one)) };
}
