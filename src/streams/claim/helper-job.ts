import { escapeExpansion } from '../../manifest/edits/variables.ts';
import { DEFAULT_UID } from '../../manifest/edits/restricted.ts';
import { withRandomSuffix } from '../../manifest/names.ts';
import type { ContainerSpec, JobManifest, PodSpec } from '../../objects/manifest.ts';
import { KUEUE_LABEL, MARK } from '../../objects/marks.ts';
import type { ClaimRef } from './claim-users.ts';
import { isNonRoot, type HelperSettings } from './helper-settings.ts';

/** Where the helper mounts the claim. It is also the working directory of every command. */
export const CLAIM_FOLDER = '/claim';

const IDLE_SECONDS = 120;
const DEADLINE_SECONDS = 6 * 3600;
const TTL_SECONDS = 60;

/** Exits once it has been the container's only process for `$1` seconds. */
const IDLE_SCRIPT = `trap 'exit 0' TERM
limit=$1 idle=0
while [ $idle -lt $limit ]; do
  sleep 1 & wait $!
  set -- /proc/[0-9]*
  if [ $# -gt 1 ]; then idle=0; else idle=$((idle + 1)); fi
done`;

export type HelperJobOptions = ClaimRef & {
  image: string;
  isReadOnly: boolean;
  /** The cluster chooses the user id, and refuses a fixed one. */
  assignsUserIds: boolean;
};

/** A Job that only mounts a claim, for commands to run in. */
export function helperJob(settings: HelperSettings, options: HelperJobOptions): JobManifest {
  const { namespace, claim, image, isReadOnly, assignsUserIds } = options;
  const { node, tolerations, queue, requests, limits } = settings;
  const labels = { [MARK.helper]: 'claim' };
  const security = securityOf(settings, assignsUserIds);
  const onNode = { matchFields: [{ key: 'metadata.name', operator: 'In', values: [node ?? ''] }] };
  const pod: PodSpec = {
    restartPolicy: 'Never',
    terminationGracePeriodSeconds: 1,
    automountServiceAccountToken: false,
    enableServiceLinks: false,
    securityContext: security.pod,
    tolerations,
    affinity: node
      ? { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [onNode] } } }
      : undefined,
    // Only the mount is read-only. Some drivers refuse to attach a volume both ways on one node.
    volumes: [{ name: 'claim', persistentVolumeClaim: { claimName: claim } }],
    containers: [
      {
        name: 'kjob-helper',
        image,
        command: ['sh', '-c', IDLE_SCRIPT, 'kjob-helper', String(IDLE_SECONDS)].map(escapeExpansion),
        workingDir: CLAIM_FOLDER,
        volumeMounts: [{ name: 'claim', mountPath: CLAIM_FOLDER, readOnly: isReadOnly }],
        resources: { requests, limits },
        securityContext: security.container,
      },
    ],
  };
  return {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: {
      name: withRandomSuffix('kjob-helper-'),
      namespace,
      labels: queue ? { ...labels, [KUEUE_LABEL.queue]: queue } : labels,
    },
    spec: {
      backoffLimit: 0,
      activeDeadlineSeconds: DEADLINE_SECONDS,
      ttlSecondsAfterFinished: TTL_SECONDS,
      template: { metadata: { labels }, spec: pod },
    },
  };
}

/** Root keeps its capabilities, which let it read other users' files. Any other user meets the restricted level. */
function securityOf(
  { identity }: HelperSettings,
  assignsUserIds: boolean,
): { pod: PodSpec['securityContext']; container: ContainerSpec['securityContext'] } {
  // Otherwise the kubelet changes the group of every file at each mount.
  const pod = { ...identity, fsGroupChangePolicy: identity.fsGroup === undefined ? undefined : 'OnRootMismatch' };
  if (!isNonRoot(identity)) return { pod, container: { allowPrivilegeEscalation: false } };
  const runAsUser = identity.runAsUser ?? (assignsUserIds ? undefined : DEFAULT_UID);
  return {
    pod: { ...pod, runAsUser, runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
    container: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
  };
}
