import { posix } from 'node:path';
import { nameOf } from '../../objects/kubernetes.ts';
import type { ContainerSpec } from '../../objects/manifest.ts';
import { UserError } from '../../support/errors.ts';
import { allContainers, type DraftPod, type Edit, type Volume, type VolumeMount } from '../draft.ts';

export const pathOf = (mount: VolumeMount): string => posix.resolve('/', mount.mountPath ?? '');

export const isInside = (path: string, folder: string): boolean => path.startsWith(`${folder}/`);

/** The innermost mount that contains `path`. */
export function enclosingMount(container: ContainerSpec, path: string): VolumeMount | undefined {
  const enclosing = container.volumeMounts?.filter((mount) => isInside(path, pathOf(mount)));
  return enclosing?.toSorted((a, b) => pathOf(a).length - pathOf(b).length).at(-1);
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

/** Removes the mount at `path`, with the volume and ConfigMap that kjob created for it on an earlier run. */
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

/**
 * The runtime cannot create a mount point in a ConfigMap, Secret or projected volume, and fails only when the pod
 * starts.
 */
export function checkMountable({ pod, container }: Edit, path: string): void {
  const enclosing = enclosingMount(container, path);
  const volume = pod.volumes?.find(({ name }) => name === enclosing?.name);
  if (enclosing && (volume?.configMap ?? volume?.secret ?? volume?.projected ?? volume?.downwardAPI)) {
    throw new UserError(`${path} is inside ${pathOf(enclosing)}, which is read-only`, {
      nextStep: 'Choose a path outside uploaded folders, ConfigMaps and Secrets.',
    });
  }
}
