import { nameOf } from '../../objects/kubernetes.ts';
import type { ContainerSpec } from '../../objects/manifest.ts';
import { UserError } from '../../support/errors.ts';
import { listed } from '../../support/text.ts';
import { allContainers, type DraftJob, type Edit } from '../draft.ts';
import type { JobSettings } from '../settings/settings.ts';
import { escapeExpansion } from './variables.ts';

const DEFAULT_CONTAINER = 'kubectl.kubernetes.io/default-container';

/** The container named by `-c`, else by the default-container annotation, else the first. */
export function targetContainer(job: DraftJob, requested: string | undefined): ContainerSpec {
  const { metadata, spec: pod } = job.spec.template;
  const containers = allContainers(pod);
  const wanted =
    requested ?? metadata?.annotations?.[DEFAULT_CONTAINER] ?? job.metadata.annotations?.[DEFAULT_CONTAINER];
  const named = wanted === undefined ? undefined : containers.find(({ name }) => name === wanted);
  const container = named ?? (requested === undefined ? pod.containers[0] : undefined);
  if (container) return container;
  throw new UserError(`job/${nameOf(job)} has no container "${wanted}"`, {
    nextStep: `Pick one for -c from: ${listed(containers.map(({ name }) => name ?? ''))}.`,
  });
}

export function commandFields(command: string[], keepEntrypoint: boolean): Pick<ContainerSpec, 'command' | 'args'> {
  if (command.length === 0) return {};
  return keepEntrypoint
    ? { args: command.map(escapeExpansion) }
    : { command: command.map(escapeExpansion), args: undefined };
}

export function editContainer({ container, pod }: Edit, settings: JobSettings): void {
  Object.assign(container, commandFields(settings.command, settings.keepEntrypoint));
  if (settings.image) container.image = settings.image;
  if (settings.imagePullPolicy) container.imagePullPolicy = settings.imagePullPolicy;
  if (settings.workdir) container.workingDir = settings.workdir;
  for (const name of settings.imagePullSecrets) {
    if (!pod.imagePullSecrets?.some((secret) => secret.name === name)) (pod.imagePullSecrets ??= []).push({ name });
  }
}
