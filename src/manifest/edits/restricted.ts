import type { ContainerSpec } from '../../objects/manifest.ts';
import { UserError } from '../../support/errors.ts';
import { allContainers, type DraftPod, type Edit } from '../draft.ts';
import type { JobSettings } from '../settings/settings.ts';

/** Under runAsNonRoot, the kubelet does not start a root image without a runAsUser. Most non-root images use 1000. */
export const DEFAULT_UID = 1000;
const ALLOWED_VOLUME_FIELDS =
  /^(name|configMap|csi|downwardAPI|emptyDir|ephemeral|image|persistentVolumeClaim|projected|secret)$/;

/** Sets what the restricted Pod Security level requires, and refuses a pod that explicitly violates it. */
export function editRestricted({ pod, assignsUserIds }: Edit, { restricted }: JobSettings): void {
  if (!restricted) return;
  const violation = podViolation(pod) ?? allContainers(pod).map(containerViolation).find(Boolean);
  if (violation) {
    throw new UserError(`--restricted does not allow ${violation}`, {
      nextStep: 'Remove it, or leave --restricted out.',
    });
  }
  const security = (pod.securityContext ??= {});
  // A pod that already has runAsNonRoot keeps its image's user.
  if (!security.runAsNonRoot && !assignsUserIds) security.runAsUser ??= DEFAULT_UID;
  security.runAsNonRoot = true;
  security.seccompProfile ??= { type: 'RuntimeDefault' };
  for (const container of allContainers(pod)) {
    const capabilities = { ...container.securityContext?.capabilities, drop: ['ALL'] };
    container.securityContext = { ...container.securityContext, allowPrivilegeEscalation: false, capabilities };
  }
}

function podViolation(pod: DraftPod): string | undefined {
  const volumeType = pod.volumes?.flatMap(Object.keys).find((field) => !ALLOWED_VOLUME_FIELDS.test(field));
  if (volumeType) return `a volume of type ${volumeType}`;
  return (['hostNetwork', 'hostPID', 'hostIPC'] as const).find((field) => pod[field]) ?? userViolation(pod);
}

function containerViolation(container: ContainerSpec): string | undefined {
  const { privileged, capabilities } = container.securityContext ?? {};
  const capability = capabilities?.add?.find((name) => name !== 'NET_BIND_SERVICE');
  if (privileged) return 'a privileged container';
  if (capability) return `the capability ${capability}`;
  return container.ports?.some(({ hostPort }) => hostPort) ? 'a hostPort' : userViolation(container);
}

function userViolation({ securityContext: security }: ContainerSpec | DraftPod): string | undefined {
  if (security?.runAsUser === 0) return 'runAsUser: 0';
  if (security?.runAsNonRoot === false) return 'runAsNonRoot: false';
  return security?.seccompProfile?.type === 'Unconfined' ? 'an Unconfined seccomp profile' : undefined;
}
