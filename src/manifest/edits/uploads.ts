import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import { nameOf, namespaceOf } from '../../objects/kubernetes.ts';
import type { Edit, CoreObject } from '../draft.ts';
import type { UploadRequest } from '../settings/files.ts';
import { addMount, freeVolumeName } from './volumes.ts';

/** `path` is relative to the uploaded folder, with forward slashes. */
export type UploadFile = { path: string; bytes: Buffer; executable: boolean };

/** A ConfigMap's data, and the volume items that map its keys to paths. All Jobs of a run share one copy. */
export type PackedFiles = {
  content: Pick<CoreObject, 'data' | 'binaryData'>;
  items: { key: string; path: string; mode: number }[];
};

/** `name` is its file or folder name in the working directory. */
export type Upload = PackedFiles & Pick<UploadRequest, 'destination'> & { name: string; isFolder: boolean };

export function packFiles(files: UploadFile[], isFolder: boolean): PackedFiles {
  const content: PackedFiles['content'] = {};
  const items = files.map(({ path, bytes, executable }, index) => {
    // ConfigMap keys allow few characters, so the real name is in the volume's item.
    const readable = posix.basename(path).replace(/[^\w.-]/g, '_');
    const key = `${index}-${readable.slice(-40)}`;
    if (isPlainText(bytes)) (content.data ??= {})[key] = bytes.toString();
    else (content.binaryData ??= {})[key] = bytes.toString('base64');
    return { key, path: isFolder ? path : key, mode: executable ? 0o755 : 0o644 };
  });
  return { content, items };
}

export function uploadPath({ destination, name, isFolder }: Upload, workingDir: string): string {
  if (destination === undefined) return posix.resolve('/', workingDir, name);
  return posix.resolve(destination, !isFolder && destination.endsWith('/') ? name : '.');
}

export function addUpload(edit: Edit, { content, items, isFolder }: Upload, mountPath: string): void {
  const volume = freeVolumeName(edit.pod, 'upload');
  const name = `${nameOf(edit.job)}-${volume}`;
  edit.owned.push({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name, namespace: namespaceOf(edit.job) },
    ...content,
  });
  // A subPath mounts the one file, and leaves the rest of its folder as the image has it.
  const mount = isFolder ? { mountPath } : { mountPath, subPath: items[0]?.path };
  addMount(edit, { name: volume, configMap: { name, items } }, mount);
}

/**
 * JSON escapes a control character as six bytes, which could push a 1 MiB upload over the API server's request limit.
 */
function isPlainText(bytes: Buffer): boolean {
  return isUtf8(bytes) && bytes.every((byte) => byte >= 0x20 || byte === 0x0a || byte === 0x09);
}
