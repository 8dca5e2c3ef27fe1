import { posix } from 'node:path';
import type { ContainerSpec } from '../../objects/manifest.ts';
import { RESULT_SIDECAR } from '../../objects/marks.ts';
import { UserError } from '../../support/errors.ts';
import type { Edit, VolumeMount } from '../draft.ts';
import { READY_FILE, RESULT_SCRIPT, SHARED_PATH, SIDECAR_FOLDER } from './result-script.ts';
import { escapeExpansion } from './variables.ts';
import { isInside, enclosingMount, pathOf } from './volumes.ts';

const HELPER_IMAGE = 'busybox:1.35';
const NATIVE_SIDECARS = 29;
const NOBODY = 65534;
/** The two resources that a ResourceQuota can require of every container. */
const LIMITS = { cpu: '250m', memory: '64Mi' };
const JOB_VOLUME_FOLDER = '/kjob-source';
/** Folders in which images usually keep files, and which an empty volume must not hide. */
const IMAGE_FOLDERS =
  /^\/((bin|sbin|lib\w*|usr|etc|opt|app|src|code|dev)(\/.*)?|var(\/(lib|task|www)(\/.*)?)?|home(\/[^/]+)?|root|srv|run|workspace)?$/;

/**
 * Adds a native sidecar. The kubelet sends it SIGTERM once the main containers have exited, and it prints the result.
 */
export function addSidecar(edit: Edit, path: string, image: string = HELPER_IMAGE): void {
  const { pod, container, serverMinor } = edit;
  if (serverMinor < NATIVE_SIDECARS) {
    throw new UserError(`--result-via sidecar needs Kubernetes 1.${NATIVE_SIDECARS}, and this is 1.${serverMinor}`, {
      nextStep: 'Use --result-via message, or write the result to a volume.',
    });
  }
  if (!pod.containers.includes(container)) {
    throw new UserError(`--result-via sidecar cannot read from the init container "${container.name}"`, {
      nextStep: 'Name another container with -c, or use --result-via message.',
    });
  }
  const { file, mode, mounts } = shareResult(edit, path);
  (pod.volumes ??= []).push({ name: RESULT_SIDECAR, emptyDir: {} });
  (pod.initContainers ??= []).push({
    name: RESULT_SIDECAR,
    image,
    restartPolicy: 'Always',
    command: ['sh', '-c', RESULT_SCRIPT, RESULT_SIDECAR, file, mode].map(escapeExpansion),
    volumeMounts: [{ name: RESULT_SIDECAR, mountPath: SIDECAR_FOLDER }, ...mounts],
    // Delays the main container until the trap is set. Otherwise a short program could exit first.
    startupProbe: {
      exec: { command: ['test', '-e', READY_FILE] },
      periodSeconds: 1,
      timeoutSeconds: 10,
      failureThreshold: 120,
    },
    resources: sidecarResources(container),
    securityContext: sidecarSecurity(edit),
  });
}

/** Lets both containers see the result. `file` is its path in the sidecar. */
function shareResult(edit: Edit, path: string): { file: string; mode: 'file' | 'folder'; mounts: VolumeMount[] } {
  const { container } = edit;
  const enclosing = enclosingMount(container, path);
  if (enclosing && !enclosing.subPathExpr && !enclosing.readOnly) {
    const file = JOB_VOLUME_FOLDER + path.slice(pathOf(enclosing).length);
    return {
      file,
      mode: 'folder',
      mounts: [{ name: enclosing.name, subPath: enclosing.subPath, mountPath: JOB_VOLUME_FOLDER }],
    };
  }

  const folder = posix.dirname(path);
  const inUse = [container.workingDir ?? '', ...(container.command ?? []).slice(0, 2)];
  const wouldHide =
    enclosing !== undefined || IMAGE_FOLDERS.test(folder) || inUse.some((used) => isInside(`${used}/`, folder));
  const shared = `${SIDECAR_FOLDER}/${SHARED_PATH}`;
  (container.volumeMounts ??= []).push({
    name: RESULT_SIDECAR,
    mountPath: wouldHide ? path : folder,
    subPath: SHARED_PATH,
  });
  if (!wouldHide) return { file: `${shared}/${posix.basename(path)}`, mode: 'folder', mounts: [] };
  edit.notices.add(
    `${path} is mounted as a single file, so that the rest of ${folder} stays visible: write it in place, not by renaming`,
  );
  return { file: shared, mode: 'file', mounts: [] };
}

/**
 * Lists the same resources as the main container, so the pod passes the same ResourceQuota and fits the same
 * ClusterQueue. Requests are zero, because the main container may exactly fill a Kueue quota or a node.
 */
function sidecarResources({ resources }: ContainerSpec): ContainerSpec['resources'] {
  const named = Object.entries(LIMITS).filter(([name]) => name in { ...resources?.requests, ...resources?.limits });
  if (named.length === 0) return undefined;
  const limits = named.filter(([name]) => resources?.limits?.[name] != null);
  return {
    requests: Object.fromEntries(named.map(([name]) => [name, '0'])),
    limits: limits.length > 0 ? Object.fromEntries(limits) : undefined,
  };
}

/**
 * Copies the main container's securityContext, so the sidecar can read its files and passes the same admission checks.
 */
function sidecarSecurity({ pod, container }: Edit): ContainerSpec['securityContext'] {
  const { privileged: _privileged, ...own } = container.securityContext ?? {};
  const { runAsNonRoot, runAsUser } = { ...pod.securityContext, ...own };
  const security = runAsNonRoot && runAsUser == null ? { ...own, runAsUser: NOBODY } : own;
  return Object.keys(security).length > 0 ? security : undefined;
}
