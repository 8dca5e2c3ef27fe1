import { UserError } from '../../support/errors.ts';
import type { DraftPod, Edit, Volume } from '../draft.ts';
import type { Mount } from '../settings/files.ts';
import type { JobSettings } from '../settings/settings.ts';
import { addUpload, uploadPath, type Upload } from './uploads.ts';
import { addMount, checkMountable, freeVolumeName, unmount } from './volumes.ts';

const SHARED_MEMORY = '/dev/shm';
const UPLOAD_FOLDER = '/upload';

/** `--mount`, `--shm-size` and `--upload`. Each replaces what the Job had at its path. */
export function editFiles(edit: Edit, { mounts, shmSize }: JobSettings, uploads: Upload[]): void {
  const { pod, container } = edit;
  if (!container.workingDir && uploads.some(({ destination }) => destination === undefined)) {
    container.workingDir = UPLOAD_FOLDER;
    edit.notices.add(`uploads go to ${UPLOAD_FOLDER}, which is now the working directory`);
  }
  const uploadPaths = uploads.map((upload) => ({ upload, path: uploadPath(upload, container.workingDir ?? '/') }));
  const paths = [...[...mounts, ...uploadPaths].map(({ path }) => path), ...(shmSize ? [SHARED_MEMORY] : [])];
  checkPaths(paths);
  for (const path of paths) unmount(edit, path);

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

function checkPaths(paths: string[]): void {
  if (paths.includes('/')) {
    throw new UserError('nothing can be mounted at /, since it would hide the image', {
      nextStep: 'Give --mount or --upload a folder such as /app.',
    });
  }
  const duplicate = paths.find((path, index) => paths.indexOf(path) < index);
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
