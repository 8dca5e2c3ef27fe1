import { UserError } from '../../support/errors.ts';
import type { Code } from '../code.ts';
import type { DraftPod, Edit, Volume } from '../draft.ts';
import type { Mount } from '../settings/files.ts';
import type { JobSettings } from '../settings/settings.ts';
import { addCode, codeFolder } from './code.ts';
import { addUpload, uploadPath, type Upload } from './uploads.ts';
import { addMount, checkMountable, freeVolumeName, unmount } from './volumes.ts';

export const SHARED_MEMORY = '/dev/shm';
const UPLOAD_FOLDER = '/upload';

/** `--code`, `--mount`, `--shm-size` and `--upload`. Each replaces what the Job had at its path. */
export function editFiles(edit: Edit, settings: JobSettings, uploads: Upload[], code: Code | undefined): void {
  const { pod, container } = edit;
  const { mounts, shmSize } = settings;
  const codePath = code && codeFolder(edit, settings);
  if (codePath) container.workingDir = codePath;
  if (!container.workingDir && uploads.some(({ destination }) => destination === undefined)) {
    container.workingDir = UPLOAD_FOLDER;
    edit.notices.add(`uploads go to ${UPLOAD_FOLDER}, which is now the working directory`);
  }
  const uploadPaths = uploads.map((upload) => ({ upload, path: uploadPath(upload, container.workingDir ?? '/') }));
  const paths = [...[...mounts, ...uploadPaths].map(({ path }) => path), ...(shmSize ? [SHARED_MEMORY] : [])];
  if (codePath) paths.push(codePath);
  checkPaths(paths, codePath);
  for (const path of paths) unmount(edit, path);

  if (code && codePath) addCode(edit, code, codePath);
  for (const mount of mounts) {
    addMount(edit, volumeFor(pod, mount), { mountPath: mount.path, ...(mount.readOnly && { readOnly: true }) });
  }
  if (shmSize) {
    const volume = { name: freeVolumeName(pod, 'shm'), emptyDir: { medium: 'Memory', sizeLimit: shmSize } };
    addMount(edit, volume, { mountPath: SHARED_MEMORY });
  }
  for (const { upload, path } of uploadPaths) addUpload(edit, upload, path);
  for (const path of paths) checkMountable(edit, path);
}

function checkPaths(paths: string[], codePath: string | undefined): void {
  if (paths.includes('/')) {
    throw new UserError('nothing can be mounted at /, since it would hide the image', {
      nextStep: 'Give --mount, --upload or --workdir a folder such as /app.',
    });
  }
  const duplicate = paths.find((path, index) => paths.indexOf(path) < index);
  if (duplicate && duplicate === codePath) {
    throw new UserError(`--code goes to ${duplicate}, and so does a mount or upload`, {
      nextStep: 'Mount it in a folder below, or choose another --workdir.',
    });
  }
  if (duplicate)
    throw new UserError(`two mounts or uploads go to ${duplicate}`, { nextStep: 'Give each a path of its own.' });
}

function volumeFor(pod: DraftPod, { kind, name: source }: Mount): Volume {
  const name = freeVolumeName(pod, 'mount');
  if (kind === 'Secret') return { name, secret: { secretName: source } };
  if (kind === 'ConfigMap') return { name, configMap: { name: source } };
  // A pod that lists one PVC in two volumes can hang while they attach.
  const existing = pod.volumes?.find(({ persistentVolumeClaim }) => persistentVolumeClaim?.claimName === source);
  return existing ?? { name, persistentVolumeClaim: { claimName: source } };
}
