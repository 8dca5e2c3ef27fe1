import { posix } from 'node:path';
import { nameOf } from '../../objects/kubernetes.ts';
import type { ContainerSpec } from '../../objects/manifest.ts';
import { UserError } from '../../support/errors.ts';
import { allContainers, type DraftPod, type Edit, type Volume, type VolumeMount } from '../draft.ts';

export const pathOf = (mount: VolumeMount): string => posix.resolve('/', mount.mountPath ?? '');

export const isInside = (path: string, folder: string): boolean => path.startsWith(`${folder}/`);

/** The innermost mount that holds `path`. */
export function mountAround(container: ContainerSpec, path: string): VolumeMount | undefined {
  const around = container.volumeMounts?.filter((mount) => isInside(path, pathOf(mount)));
  return around?.toSorted((a, b) => pathOf(a).length - pathOf(b).length).at(-1);
}

/** `kjob-PURPOSE-0`, or the next that is free. */
export function freeVolumeName(pod: DraftPod, purpose: string): string {
  const taken = new Set(pod.volumes?.map(({ name }) => name));
  let number = 0;
  while (taken.has(`kjob-${purpose}-${number}`)) number++;
  return `kjob-${purpose}-${number}`;
}

export function addMount({ pod, container }: Edit, volume: Volume, mount: VolumeMount): void {
  if (!pod.volumes?.includes(volume)) (pod.volumes ??= []).push(volume);
  (container.volumeMounts ??= []).push({ name: volume.name, ...mount });
}

/** Frees `path` for a flag's mount. What kjob had made for it on an earlier run goes too. */
export function unmount(edit: Edit, path: string): void {
  const { pod, container } = edit;
  const old = container.volumeMounts?.find((mount) => pathOf(mount) === path);
  if (!old) return;
  container.volumeMounts = container.volumeMounts?.filter((mount) => mount !== old);
  const isUsed = allContainers(pod).some(({ volumeMounts }) => volumeMounts?.some(({ name }) => name === old.name));
  if (isUsed || !old.name?.startsWith('kjob-')) return;
  const configMap = pod.volumes?.find(({ name }) => name === old.name)?.configMap?.name;
  pod.volumes = pod.volumes?.filter(({ name }) => name !== old.name);
  edit.owned = edit.owned.filter((object) => object.kind !== 'ConfigMap' || nameOf(object) !== configMap);
}

/** The runtime cannot make a mount point in a volume of projected files, and says so only once the pod starts. */
export function checkMountable({ pod, container }: Edit, path: string): void {
  const around = mountAround(container, path);
  const volume = pod.volumes?.find(({ name }) => name === around?.name);
  if (around && (volume?.configMap ?? volume?.secret ?? volume?.projected ?? volume?.downwardAPI)) {
    throw new UserError(`${path} lies in ${pathOf(around)}, which is read-only`, {
      nextStep: 'Choose a path outside uploaded folders, ConfigMaps and Secrets.',
    });
  }
}
