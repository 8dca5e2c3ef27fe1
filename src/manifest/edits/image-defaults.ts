import type { ContainerSpec } from '../../objects/manifest.ts';
import type { Draft, DraftJob, DraftPod, EnvVar, Volume } from '../draft.ts';
import { GPU, type JobSettings } from '../settings/settings.ts';
import { mapContainers } from '../sweep.ts';
import { targetContainer } from './container.ts';
import { SHARED_MEMORY } from './files.ts';
import { withVariables } from './variables.ts';
import { freeVolumeName, isInside, pathOf } from './volumes.ts';

/** torchrun's default for `--nproc-per-node`. */
const PROCESSES_PER_NODE = 'PET_NPROC_PER_NODE';

const JOB_NAME_PATH = "metadata.labels['job-name']";

const UNBUFFERED: EnvVar = { name: 'PYTHONUNBUFFERED', value: '1' };
/** Taken from the pod's label, so that it stays right in a copy of the Job. Before 1.27 there is no prefixed one. */
const NAME_FROM_LABEL: EnvVar = {
  name: 'KJOB_NAME',
  valueFrom: { fieldRef: { fieldPath: JOB_NAME_PATH } },
};

/**
 * Adds to a Job made from `--image` what the user has not set. Call it after hashing, so that `--reattach` finds a Job
 * that was submitted without these. `importedKeys` come through `envFrom`, which `env` would override.
 */
export function withImageDefaults(draft: Draft, containerName: string, importedKeys: readonly string[]): Draft {
  const target = targetContainer(draft.job, containerName);
  const gpus = gpusOf(target);
  // With a manual selector, the pods do not get the label.
  const jobName = draft.job.spec.manualSelector
    ? { name: 'KJOB_NAME', value: draft.job.metadata.name }
    : NAME_FROM_LABEL;
  const isUnset = ({ name = '' }: EnvVar): boolean =>
    !importedKeys.includes(name) && !target.env?.some((variable) => variable.name === name);
  const defaults = [...plainDefaults(gpus), jobName];
  const job = withFields(draft.job, target, { env: withVariables(target.env, defaults.filter(isUnset)) });
  return { ...draft, job: gpus > 0 ? withSharedMemory(job, containerName) : job };
}

/** In a copy that gets another number of GPUs, a process count that was the old number follows the new one. */
export function withProcessCount(draft: Draft, original: DraftJob, settings: JobSettings): Draft {
  const [old, target] = [targetContainer(original, settings.container), targetContainer(draft.job, settings.container)];
  const variable = target.env?.find(({ name }) => name === PROCESSES_PER_NODE);
  const gpus = gpusOf(target);
  if (settings.env.has(PROCESSES_PER_NODE) || gpus === gpusOf(old) || variable?.value !== String(gpusOf(old))) {
    return draft;
  }
  const updated = gpus > 0 ? [{ ...variable, value: String(gpus) }] : [];
  const env = target.env?.flatMap((each) => (each === variable ? updated : [each]));
  return { ...draft, job: withFields(draft.job, target, { env }) };
}

/**
 * For hashing a copy or a saved dry run like the Job that it came from. The default variables are known from the user's
 * equal ones by their position, before `KJOB_NAME`.
 */
export function withoutImageDefaults(pod: DraftPod): DraftPod {
  const sharedMemory = pod.volumes?.find(isDefaultSharedMemory);
  const containers = pod.containers.map((container) => {
    const { env = [], volumeMounts } = container;
    const nameAt = env.findIndex(
      ({ name, valueFrom }) => name === NAME_FROM_LABEL.name && valueFrom?.fieldRef?.fieldPath === JOB_NAME_PATH,
    );
    const defaults = plainDefaults(gpusOf(container));
    const isDefault = ({ name, value }: EnvVar, index: number): boolean =>
      index === nameAt || (index < nameAt && defaults.some((each) => each.name === name && each.value === value));
    return {
      ...container,
      env: nameAt < 0 ? container.env : env.filter((variable, index) => !isDefault(variable, index)),
      volumeMounts: sharedMemory ? volumeMounts?.filter(({ name }) => name !== sharedMemory.name) : volumeMounts,
    };
  });
  return {
    ...pod,
    containers,
    volumes: sharedMemory ? pod.volumes?.filter((one) => one !== sharedMemory) : pod.volumes,
  };
}

/** `--shm-size` always sets a limit. */
const isDefaultSharedMemory = ({ name, emptyDir }: Volume): boolean =>
  Boolean(name?.startsWith('kjob-shm-') && emptyDir && !emptyDir.sizeLimit);

const plainDefaults = (gpus: number): EnvVar[] => [
  UNBUFFERED,
  ...(gpus > 0 ? [{ name: PROCESSES_PER_NODE, value: String(gpus) }] : []),
];

const gpusOf = ({ resources }: ContainerSpec): number => Number(resources?.limits?.[GPU] ?? 0);

const withFields = (job: DraftJob, target: ContainerSpec, fields: ContainerSpec): DraftJob =>
  mapContainers(job, (container) => (container === target ? { ...container, ...fields } : container));

/**
 * The runtime's 64 MiB crash PyTorch's data loaders and NCCL. With no `sizeLimit`, the kubelet sizes the volume to the
 * pod's memory limit, or else to the node's memory.
 */
function withSharedMemory(job: DraftJob, containerName: string): DraftJob {
  const target = targetContainer(job, containerName);
  const mounts = target.volumeMounts ?? [];
  const isMounted = mounts.map(pathOf).some((path) => path === SHARED_MEMORY || isInside(SHARED_MEMORY, path));
  // With hostIPC the pod has the node's /dev/shm.
  if (isMounted || job.spec.template.spec.hostIPC) return job;
  const name = freeVolumeName(job.spec.template.spec, 'shm');
  const { spec } = withFields(job, target, { volumeMounts: [{ name, mountPath: SHARED_MEMORY }, ...mounts] });
  const volumes = [...(spec.template.spec.volumes ?? []), { name, emptyDir: { medium: 'Memory' } }];
  return { ...job, spec: { ...spec, template: { ...spec.template, spec: { ...spec.template.spec, volumes } } } };
}
