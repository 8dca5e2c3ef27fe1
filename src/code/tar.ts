import { Header, type HeaderData } from 'tar/header';
import { bytesOf, type RawPath } from './folder.ts';

const BLOCK_BYTES = 512;
/** What fits a header's own field as it is. */
const PLAIN_NAME = /^[ -~]{0,99}$/;

export const END_OF_ARCHIVE = Buffer.alloc(2 * BLOCK_BYTES);

export type TarEntry = { path: RawPath; size: number; isExecutable: boolean; target?: RawPath };

/** It has no time and no owner. By default everyone may write, since the user who unpacks need not be the program's. */
export function tarHeader({ path, size, isExecutable, target }: TarEntry, mode = isExecutable ? 0o777 : 0o666): Buffer {
  const isLink = target !== undefined;
  const plain = (name: RawPath): string => (PLAIN_NAME.test(name) ? name : '-');
  return Buffer.concat([
    ...longName('NextFileHasLongLinkpath', target ?? ''),
    ...longName('NextFileHasLongPath', path),
    block({
      type: isLink ? 'SymbolicLink' : path.endsWith('/') ? 'Directory' : 'File',
      path: plain(path),
      linkpath: plain(target ?? ''),
      mode: isLink ? 0o777 : mode,
      size,
    }),
  ]);
}

export const tarPadding = (size: number): Buffer => END_OF_ARCHIVE.subarray(0, -size & (BLOCK_BYTES - 1));

/** GNU's extension carries any bytes, where a pax header must be UTF-8. */
function longName(type: HeaderData['type'], name: RawPath): Buffer[] {
  if (PLAIN_NAME.test(name)) return [];
  const body = bytesOf(`${name}\0`);
  return [block({ type, path: '././@LongLink', mode: 0o644, size: body.length }), body, tarPadding(body.length)];
}

function block(fields: HeaderData): Buffer {
  const bytes = Buffer.alloc(BLOCK_BYTES);
  new Header({ ...fields, uid: 0, gid: 0, mtime: new Date(0) }).encode(bytes);
  return bytes;
}
