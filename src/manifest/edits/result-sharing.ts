import { posix } from 'node:path';
import type { ContainerSpec } from '../../objects/manifest.ts';
import { CODE_CONTAINER, RESULT_SIDECAR, type ResultMark } from '../../objects/marks.ts';
import type { Served } from '../added-container.ts';
import { allContainers, type VolumeMount } from '../draft.ts';
import { SHARED_PATH, SIDECAR_FOLDER, type ShareMode } from './result-script.ts';
import { enclosingMount, isInside, pathOf } from './volumes.ts';

const JOB_VOLUME_FOLDER = '/kjob-source';
const SHARED = `${SIDECAR_FOLDER}/${SHARED_PATH}`;
/** Folders in which images usually keep files, and which an empty volume must not hide. */
const IMAGE_FOLDERS =
  /^\/((bin|sbin|lib\w*|usr|etc|opt|app|src|code|dev)(\/.*)?|var(\/(lib|task|www)(\/.*)?)?|home(\/[^/]+)?|root|srv|run|workspace)?$/;

/** `hasSiblings`: the run has other pods with the same volumes and the same path. */
export type ResultRequest = Pick<ResultMark, 'path' | 'via'> & { served: Served; hasSiblings: boolean };

/** How the program's file reaches the sidecar. */
export type ResultSharing = {
  mode: ShareMode;
  /** The result's path in the sidecar. */
  file: string;
  /** Where the sidecar saves a copy. */
  savedAs?: string;
  programMount?: VolumeMount;
  sidecarMount?: VolumeMount;
  notice?: string;
};

/** Undefined if no sidecar is needed, since the file itself can be the program's termination message. */
export function resultSharing(request: ResultRequest): ResultSharing | undefined {
  const { path, via, served } = request;
  const enclosing = enclosingMount(served.container, path);
  if (!enclosing || enclosing.readOnly) return via === 'sidecar' ? inOwnVolume(path, served.container) : undefined;
  const { emptyDir, ephemeral } = served.pod.volumes?.find(({ name }) => name === enclosing.name) ?? {};
  const outlivesPod = !emptyDir && !ephemeral;
  const mounters = allContainers(served.pod).filter(
    (one) => one.name !== CODE_CONTAINER && one.volumeMounts?.some(({ name }) => name === enclosing.name),
  );
  // The kubelet mounts a termination message over the volume, which keeps only an empty file. Here nobody can see that.
  if (via === 'message' && !outlivesPod && mounters.length === 1) return undefined;
  return inUsersVolume(request, enclosing, outlivesPod);
}

function inUsersVolume(request: ResultRequest, enclosing: VolumeMount, outlivesPod: boolean): ResultSharing {
  const { path, via, hasSiblings } = request;
  const { name, subPath, subPathExpr } = enclosing;
  const sidecarMount = { name, subPath, subPathExpr, mountPath: JOB_VOLUME_FOLDER };
  const file = JOB_VOLUME_FOLDER + path.slice(pathOf(enclosing).length);
  const mode = outlivesPod ? 'volume' : 'folder';
  if (!outlivesPod || !hasSiblings || subPathExpr) return { mode, file, sidecarMount };
  const warning = `warning: several pods write ${path} on one volume`;
  if (via === 'sidecar') return { mode, file, sidecarMount, notice: `${warning}, so one's result may be another's` };
  return {
    mode: 'file',
    file: SHARED,
    savedAs: file,
    programMount: ownMount(path),
    sidecarMount,
    notice: `${warning}: each has its own result, and the volume keeps the last`,
  };
}

function inOwnVolume(path: string, container: ContainerSpec): ResultSharing {
  const folder = posix.dirname(path);
  const inUse = [container.workingDir ?? '', ...(container.command ?? []).slice(0, 2)];
  const wouldHide =
    enclosingMount(container, path) !== undefined ||
    IMAGE_FOLDERS.test(folder) ||
    inUse.some((used) => isInside(`${used}/`, folder));
  if (!wouldHide) return { mode: 'folder', file: `${SHARED}/${posix.basename(path)}`, programMount: ownMount(folder) };
  return {
    mode: 'file',
    file: SHARED,
    programMount: ownMount(path),
    notice: `${path} is mounted as a single file, so that the rest of ${folder} stays visible: write it in place, not by renaming`,
  };
}

const ownMount = (mountPath: string): VolumeMount => ({ name: RESULT_SIDECAR, mountPath, subPath: SHARED_PATH });
