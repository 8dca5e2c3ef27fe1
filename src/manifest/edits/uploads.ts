import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import { nameOf, namespaceOf } from '../../objects/kubernetes.ts';
import type { Edit, Resource } from '../draft.ts';
import type { UploadRequest } from '../settings/files.ts';
import { addMount, freeVolumeName } from './volumes.ts';

/** `path` is relative to the uploaded folder, with forward slashes. */
export type UploadFile = { path: string; bytes: Buffer; executable: boolean };

/** `name` is what it is called in the working directory. */
export type Upload = Pick<UploadRequest, 'destination'> & { name: string; isFolder: boolean; files: UploadFile[] };

export function uploadPath({ destination, name, isFolder }: Upload, workingDir: string): string {
  if (destination === undefined) return posix.resolve('/', workingDir, name);
  return posix.resolve(destination, !isFolder && destination.endsWith('/') ? name : '.');
}

export function addUpload(edit: Edit, { files, isFolder }: Upload, mountPath: string): void {
  const volume = freeVolumeName(edit.pod, 'upload');
  const name = `${nameOf(edit.job)}-${volume}`;
  const configMap: Resource = {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name, namespace: namespaceOf(edit.job) },
  };
  const items = files.map(({ path, bytes, executable }, index) => {
    // Keys allow few characters, so the true name is in the volume's item.
    const key = `${index}-${posix
      .basename(path)
      .replace(/[^\w.-]/g, '_')
      .slice(-40)}`;
    if (isPlainText(bytes)) (configMap.data ??= {})[key] = bytes.toString();
    else (configMap.binaryData ??= {})[key] = bytes.toString('base64');
    return { key, path: isFolder ? path : key, mode: executable ? 0o755 : 0o644 };
  });
  edit.owned.push(configMap);
  // A subPath mounts the one file, and leaves the rest of its folder as the image has it.
  const mount = isFolder ? { mountPath } : { mountPath, subPath: items[0]?.path };
  addMount(edit, { name: volume, configMap: { name, items } }, mount);
}

/** JSON takes six bytes for a control character, which could carry a full upload past the limit on a request. */
function isPlainText(bytes: Buffer): boolean {
  return isUtf8(bytes) && bytes.every((byte) => byte >= 0x20 || byte === 0x0a || byte === 0x09);
}
