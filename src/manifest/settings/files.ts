import { posix } from 'node:path';
import type { ClaimFolder } from '../../objects/claim-log.ts';
import { badValue, parseContainerPath, parseReference } from './values.ts';

export type Mount = { kind: 'PVC' | 'Secret' | 'ConfigMap'; name: string; path: string; readOnly: boolean };

/** A `destination` that ends in a slash is the folder to put a file in. */
export type UploadRequest = { local: string; destination: string | undefined };

export function parseMount(text: string): Mount {
  const [, reference, path, mode] = /^([^:]*):([^:]+)(?::(ro|rw))?$/.exec(text) ?? [];
  if (reference === undefined || path === undefined) {
    throw badValue('mount', text, 'is not an object and a path', 'Write it like pvc/data:/data or pvc/data:/data:ro.');
  }
  const source = parseReference(reference, 'mount', ['PVC', 'Secret', 'ConfigMap']);
  return { ...source, path: parseContainerPath(path, 'mount'), readOnly: mode === 'ro' };
}

export function parseClaimFolder(text: string, flag: string): ClaimFolder {
  const [, reference = '', path = ''] = /^([^:]*):?(.*)$/s.exec(text) ?? [];
  const { name } = parseReference(reference, flag, ['PVC']);
  if (path.split('/').includes('..')) {
    throw badValue(flag, text, 'has ".." in its folder', "Give the path from the claim's root, like pvc/data:logs.");
  }
  return { claim: name, dir: posix.resolve('/', path).slice(1) };
}

export function parseUpload(text: string, platform: NodeJS.Platform): UploadRequest {
  const at = text.lastIndexOf(':/');
  const isDriveLetter = platform === 'win32' && at === 1;
  if (at < 0 || isDriveLetter) return { local: text, destination: undefined };
  if (at === 0) throw badValue('upload', text, 'names no local file', 'Write it like train.py:/app/train.py.');
  return { local: text.slice(0, at), destination: text.slice(at + 1) };
}

export function parseResultPath(text: string): string {
  const path = parseContainerPath(text, 'result');
  if (text.endsWith('/') || path === '/') throw badValue('result', text, 'is a folder', 'Give the path of one file.');
  return path;
}
