import type { ContainerSpec } from '../../objects/manifest.ts';
import { RESULT_SIDECAR } from '../../objects/marks.ts';
import { UserError } from '../../support/errors.ts';
import { addedContainerFields, HELPER_IMAGE, isGuaranteedByContainers } from '../added-container.ts';
import type { Edit } from '../draft.ts';
import { READY_FILE, RESULT_SCRIPT, SIDECAR_FOLDER } from './result-script.ts';
import type { ResultRequest, ResultSharing } from './result-sharing.ts';
import { escapeExpansion } from './variables.ts';

const NATIVE_SIDECARS = 29;

/**
 * Adds a native sidecar. The kubelet sends it SIGTERM once the main containers have exited, and it reports the result.
 */
export function addSidecar(edit: Edit, request: ResultRequest, sharing: ResultSharing, image = HELPER_IMAGE): void {
  const { pod, container, notices } = edit;
  const { via, served } = request;
  const { mode, file, savedAs = '', programMount, sidecarMount, notice } = sharing;
  if (edit.serverMinor < NATIVE_SIDECARS) throw needsNativeSidecars(request, edit.serverMinor);
  const sidecar: ContainerSpec = {
    name: RESULT_SIDECAR,
    image,
    restartPolicy: 'Always',
    command: ['sh', '-c', RESULT_SCRIPT, RESULT_SIDECAR, via, savedAs, file, mode].map(escapeExpansion),
    ...(sidecarMount?.subPathExpr && variablesFor(sidecarMount.subPathExpr, served.container)),
    volumeMounts: [{ name: RESULT_SIDECAR, mountPath: SIDECAR_FOLDER }, ...(sidecarMount ? [sidecarMount] : [])],
    // Delays the main container until the trap is set. Otherwise a short program could exit first.
    startupProbe: {
      exec: { command: ['test', '-e', READY_FILE] },
      periodSeconds: 1,
      timeoutSeconds: 10,
      failureThreshold: 120,
    },
    ...addedContainerFields('sidecar', served, edit.assignsUserIds),
  };
  if (notice) notices.add(notice);
  if (isGuaranteedByContainers(served.pod)) {
    const { cpu, memory } = sidecar.resources?.requests ?? {};
    notices.add(`the result's sidecar requests ${cpu} of CPU and ${memory} of memory, to keep the pod Guaranteed`);
  }
  if (programMount) (container.volumeMounts ??= []).push(programMount);
  (pod.volumes ??= []).push({ name: RESULT_SIDECAR, emptyDir: {} });
  // It must start before the program, which may be an init container.
  const initContainers = (pod.initContainers ??= []);
  const position = initContainers.indexOf(container);
  initContainers.splice(position < 0 ? initContainers.length : position, 0, sidecar);
}

function needsNativeSidecars({ path, via }: ResultRequest, serverMinor: number): UserError {
  const [subject, nextStep] =
    via === 'sidecar'
      ? ['--result-via sidecar', 'Use --result-via message, or write the result to a volume.']
      : [`--result ${path} is on a volume, which`, 'Have the program write a copy outside the volume, and name that.'];
  return new UserError(`${subject} needs Kubernetes 1.${NATIVE_SIDECARS}, and this is 1.${serverMinor}`, { nextStep });
}

/** The variables that `expression` depends on. Others, such as PATH, could break the helper image. */
function variablesFor(
  expression: string,
  { env = [], envFrom }: ContainerSpec,
): Pick<ContainerSpec, 'env' | 'envFrom'> {
  const namesIn = (text = ''): string[] => [...text.matchAll(/\$\(([^)]+)\)/g)].map(([, name = '']) => name);
  const needed = new Set(namesIn(expression));
  // A variable can refer only to earlier ones.
  for (const { name = '', value } of env.toReversed()) {
    if (needed.has(name)) for (const other of namesIn(value)) needed.add(other);
  }
  const own = env.filter(({ name = '' }) => needed.has(name));
  return { env: own, envFrom: own.length < needed.size ? envFrom : undefined };
}
