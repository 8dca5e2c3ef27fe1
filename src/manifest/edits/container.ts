import { nameOf } from '../../objects/kubernetes.ts';
import type { ContainerSpec } from '../../objects/manifest.ts';
import { UserError } from '../../support/errors.ts';
import { listed } from '../../support/text.ts';
import { allContainers, type DraftJob, type Edit } from '../draft.ts';
import type { Settings } from '../settings/settings.ts';
import { verbatim } from './variables.ts';

const DEFAULT_CONTAINER = 'kubectl.kubernetes.io/default-container';

/** The one that is asked for, else the one that the annotation names, else the first. */
export function targetContainer(job: DraftJob, asked: string | undefined): ContainerSpec {
  const { metadata, spec: pod } = job.spec.template;
  const containers = allContainers(pod);
  const wanted = asked ?? metadata?.annotations?.[DEFAULT_CONTAINER] ?? job.metadata.annotations?.[DEFAULT_CONTAINER];
  const named = wanted === undefined ? undefined : containers.find(({ name }) => name === wanted);
  const container = named ?? (asked === undefined ? pod.containers[0] : undefined);
  if (container) return container;
  throw new UserError(`job/${nameOf(job)} has no container "${wanted}"`, {
    nextStep: `For -c it has ${listed(containers.map(({ name }) => name ?? ''))}.`,
  });
}

export function commandFields(command: string[], keepEntrypoint: boolean): Pick<ContainerSpec, 'command' | 'args'> {
  if (command.length === 0) return {};
  return keepEntrypoint ? { args: command.map(verbatim) } : { command: command.map(verbatim), args: undefined };
}

export function editContainer({ container, pod }: Edit, settings: Settings): void {
  Object.assign(container, commandFields(settings.command, settings.keepEntrypoint));
  if (settings.image) container.image = settings.image;
  if (settings.imagePullPolicy) container.imagePullPolicy = settings.imagePullPolicy;
  if (settings.workdir) container.workingDir = settings.workdir;
  for (const name of settings.imagePullSecrets) {
    if (!pod.imagePullSecrets?.some((secret) => secret.name === name)) (pod.imagePullSecrets ??= []).push({ name });
  }
}
