import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import { nameOf, namespaceOf } from '../../objects/kubernetes.ts';
import type { Edit, Resource } from '../draft.ts';
import type { UploadRequest } from '../settings/files.ts';
import { addMount, freeVolumeName } from './volumes.ts';

/** `path` is relative to the uploaded folder, with forward slashes. */
export type UploadFile = { path: string; bytes: Buffer; executable: boolean };

/** Files as a ConfigMap holds them, and as its volume lays them out. Every Job of a run shares one. */
export type Packed = {
  content: Pick<Resource, 'data' | 'binaryData'>;
  items: { key: string; path: string; mode: number }[];
};

/** `name` is what it is called in the working directory. */
export type Upload = Packed & Pick<UploadRequest, 'destination'> & { name: string; isFolder: boolean };

export function pack(files: UploadFile[], isFolder: boolean): Packed {
  const content: Packed['content'] = {};
  const items = files.map(({ path, bytes, executable }, index) => {
    // Keys allow few characters, so the true name is in the volume's item.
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

/** JSON takes six bytes for a control character, which could carry a full upload past the limit on a request. */
function isPlainText(bytes: Buffer): boolean {
  return isUtf8(bytes) && bytes.every((byte) => byte >= 0x20 || byte === 0x0a || byte === 0x09);
}
