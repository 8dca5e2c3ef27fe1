import type { ContainerSpec } from '../../objects/manifest.ts';
import { UserError } from '../../support/errors.ts';
import { allContainers, type DraftPod, type Edit } from '../draft.ts';
import type { Settings } from '../settings/settings.ts';

/** The kubelet does not start an image of root without one. Most images that have a user give it this number. */
const USUAL_USER = 1000;
const ALLOWED_VOLUME_FIELDS =
  /^(name|configMap|csi|downwardAPI|emptyDir|ephemeral|image|persistentVolumeClaim|projected|secret)$/;

/** Fills in what the restricted Pod Security level asks for, and refuses a pod that asks for the opposite. */
export function editRestricted({ pod }: Edit, { restricted }: Settings): void {
  if (!restricted) return;
  const breach = podBreach(pod) ?? allContainers(pod).map(containerBreach).find(Boolean);
  if (breach) {
    throw new UserError(`--restricted does not allow ${breach}`, { nextStep: 'Remove it, or leave --restricted out.' });
  }
  const security = (pod.securityContext ??= {});
  // A pod that already promises not to be root runs as its image's own user.
  if (!security.runAsNonRoot) security.runAsUser ??= USUAL_USER;
  security.runAsNonRoot = true;
  security.seccompProfile ??= { type: 'RuntimeDefault' };
  for (const container of allContainers(pod)) {
    const capabilities = { ...container.securityContext?.capabilities, drop: ['ALL'] };
    container.securityContext = { ...container.securityContext, allowPrivilegeEscalation: false, capabilities };
  }
}

function podBreach(pod: DraftPod): string | undefined {
  const volumeType = pod.volumes?.flatMap(Object.keys).find((field) => !ALLOWED_VOLUME_FIELDS.test(field));
  if (volumeType) return `a volume of type ${volumeType}`;
  return (['hostNetwork', 'hostPID', 'hostIPC'] as const).find((field) => pod[field]) ?? userBreach(pod);
}

function containerBreach(container: ContainerSpec): string | undefined {
  const { privileged, capabilities } = container.securityContext ?? {};
  const capability = capabilities?.add?.find((name) => name !== 'NET_BIND_SERVICE');
  if (privileged) return 'a privileged container';
  if (capability) return `the capability ${capability}`;
  return container.ports?.some(({ hostPort }) => hostPort) ? 'a hostPort' : userBreach(container);
}

function userBreach({ securityContext: security }: ContainerSpec | DraftPod): string | undefined {
  if (security?.runAsUser === 0) return 'runAsUser: 0';
  if (security?.runAsNonRoot === false) return 'runAsNonRoot: false';
  return security?.seccompProfile?.type === 'Unconfined' ? 'an Unconfined seccomp profile' : undefined;
}
