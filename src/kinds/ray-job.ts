import type { ParentDetails } from '../objects/parent-details.ts';
import type { ParentSummary } from '../objects/parent.ts';
import { boolean, listOf, number, record, text, textMap, texts, type TypeOf } from '../objects/shape.ts';
import { UserError } from '../support/errors.ts';
import { fieldsOf } from './parent-fields.ts';
import type { ParentKind, PodTemplate } from './parent-kind.ts';

const OWN_CONTROLLER = 'ray.io/kuberay-operator';
const SUBMITTER = 'ray-job-submitter';
/** What `ray job submit` and `ray job logs` print before the log, and before they quote its end. */
const RAY_CLI = {
  startsAfter: 'Job submission server address',
  quotesAfter: 'Status message: Job entrypoint command failed',
};
/** The states in which `startTime` is that of the current attempt. KubeRay keeps the old one until it starts another. */
const STARTED = /^(Initializing|Waiting|Running|Complete|Failed)$/;
/** Ray's own message, which goes on with the end of the log. A signal has a negative code. */
const ENTRYPOINT_FAILED = /^Job entrypoint command failed with exit code (-?\d+)/;
/** An entrypoint passes through two shells, and Ray's quoting between them loses some characters. */
const PLAIN_ARGUMENT = /^[\p{L}\p{N}_@%+=:,./-]+$/u;

const shape = record({
  metadata: record({ creationTimestamp: text }),
  spec: record({
    ...texts('entrypoint', 'submissionMode', 'managedBy'),
    activeDeadlineSeconds: number,
    shutdownAfterJobFinishes: boolean,
    clusterSelector: textMap,
    submitterPodTemplate: record({ spec: record({ containers: listOf(record({ name: text })) }) }),
    rayClusterSpec: record({ headGroupSpec: fieldsOf }),
  }),
  status: record({
    ...texts(
      'jobDeploymentStatus',
      'jobStatus',
      'reason',
      'message',
      'startTime',
      'endTime',
      'rayClusterName',
      'jobId',
    ),
    failed: number,
    rayJobInfo: record({ endTime: text }),
    rayClusterStatus: record({ head: record({ podName: text }) }),
  }),
});
type RayJob = TypeOf<typeof shape>;

/** KubeRay starts a Ray cluster for each attempt, and then a submitter that hands it the entrypoint and prints the log. */
export const rayJobKind: ParentKind = {
  kind: 'RayJob',
  apiVersion: 'ray.io/v1',
  podOwnerKind: 'RayCluster',
  hasOwnCommand: true,

  summarize(object, name) {
    const rayJob = shape(object) ?? {};
    const { spec = {}, status = {} } = rayJob;
    const { jobDeploymentStatus: state = '', failed = 0 } = status;
    // A cluster that was there before may be running other people's work.
    const hasOwnCluster = Object.keys(spec.clusterSelector ?? {}).length === 0;
    const cluster = hasOwnCluster ? status.rayClusterName : undefined;
    return {
      owners: [{ kind: 'RayJob', name }, ...(cluster ? [{ kind: 'RayCluster', name: cluster }] : [])],
      jobSelector: `ray.io/originated-from-crd=RayJob,ray.io/originated-from-cr-name=${name}`,
      podSelectors: [`job-name=${name}`, ...(cluster ? [`ray.io/cluster=${cluster}`] : [])],
      mainPod: status.rayClusterStatus?.head?.podName,
      ...endOf(rayJob),
      ...logOf(rayJob),
      progress: progressOf(rayJob),
      // A failure counts as a restart once the next attempt has begun.
      restarts: Math.max(0, failed - Number(/^(Retrying|Failed|)$/.test(state))),
      startTime: STARTED.test(state) ? status.startTime : undefined,
      template: headTemplateOf(rayJob),
      managedBy: spec.managedBy === OWN_CONTROLLER ? undefined : spec.managedBy,
      activeDeadlineSeconds: spec.activeDeadlineSeconds,
      whyNoSuspend:
        hasOwnCluster && spec.shutdownAfterJobFinishes
          ? undefined
          : 'KubeRay fails a RayJob that is suspended, unless it has a cluster of its own and shutdownAfterJobFinishes',
    };
  },

  roleOf: () => ({ group: 'submitter' }),

  // The program runs on the head and the workers, and inherits their variables and working directory.
  mapPods(manifest, edit) {
    const { rayClusterSpec, clusterSelector } = manifest.spec;
    if (!rayClusterSpec && clusterSelector) return (checkUnedited(edit), manifest);
    const cluster = fieldsOf(rayClusterSpec);
    const edited = (group: Record<string, unknown>): object => ({
      ...group,
      template: edit(group['template'] ?? {}, text(group['groupName']) ?? 'head'),
    });
    const headGroupSpec = edited(fieldsOf(cluster['headGroupSpec']));
    const workerGroupSpecs = listOf(fieldsOf)(cluster['workerGroupSpecs'])?.map(edited);
    return { ...manifest, spec: { ...manifest.spec, rayClusterSpec: { ...cluster, headGroupSpec, workerGroupSpecs } } };
  },

  applySettings(manifest, { command, retries, deadline, queue }) {
    const spec = { ...manifest.spec };
    if (command.length > 0) spec['entrypoint'] = entrypointOf(command);
    if (retries !== undefined) spec['backoffLimit'] = retries;
    if (deadline !== undefined) spec['activeDeadlineSeconds'] = deadline || undefined;
    // Kueue refuses a RayJob whose cluster would outlive its quota.
    if (queue) spec['shutdownAfterJobFinishes'] ??= true;
    return { ...manifest, spec };
  },

  refusedFlags: {
    nodes: 'each of its worker groups has its own size',
    ttl: 'its ttlSecondsAfterFinished deletes only its Ray cluster',
    'log-to': 'its program is not the command of any container',
    'keep-entrypoint': 'a COMMAND replaces its spec.entrypoint',
  },
};

function endOf({ metadata, status = {} }: RayJob): Pick<ParentSummary, 'verdict' | 'exitCode'> {
  const { jobDeploymentStatus: state = '', jobStatus, reason = 'Failed', message = '' } = status;
  if (!/^(Complete|Failed|ValidationFailed)$/.test(state)) return {};
  const lastTransitionTime = status.endTime ?? status.startTime ?? metadata?.creationTimestamp;
  if (state === 'Complete' && jobStatus === 'SUCCEEDED') return { verdict: { type: 'Complete', lastTransitionTime } };
  const failure = (
    cause: { reason: string; message: string },
    exitCode: number | null = null,
  ): ReturnType<typeof endOf> => ({
    verdict: { type: 'Failed', lastTransitionTime, ...cause },
    exitCode,
  });
  if (state === 'Complete')
    return failure({ reason: 'Stopped', message: 'it was stopped through Ray before it ended' });
  const code = Number(ENTRYPOINT_FAILED.exec(message)?.[1]);
  if (!code) return failure({ reason, message: message.split('\n', 1)[0] || reason });
  const exitCode = code < 0 ? 128 - code : code;
  return failure({ reason, message: `its entrypoint exited with code ${exitCode}` }, exitCode);
}

/** With the entrypoint as its command, since that is what `status` should show. */
function headTemplateOf({ spec = {} }: RayJob): unknown {
  const template = fieldsOf(spec.rayClusterSpec?.headGroupSpec?.['template']);
  const pod = fieldsOf(template['spec']);
  const [head, ...others] = listOf(fieldsOf)(pod['containers']) ?? [];
  const command = spec.entrypoint && ['sh', '-c', spec.entrypoint.trim()];
  return { ...template, spec: { ...pod, containers: [{ ...head, command, args: undefined }, ...others] } };
}

function logOf({ spec = {}, status = {} }: RayJob): Partial<ParentDetails> {
  const { submissionMode = 'K8sJobMode', submitterPodTemplate } = spec;
  if (submissionMode === 'SidecarMode') return { logContainer: SUBMITTER, logRelay: RAY_CLI };
  if (submissionMode !== 'K8sJobMode') {
    const whyNoLog = `under ${submissionMode} Ray keeps it, for its dashboard and "ray job logs"`;
    return { logContainer: SUBMITTER, whyNoLog };
  }
  return {
    logContainer: submitterPodTemplate?.spec?.containers?.[0]?.name ?? SUBMITTER,
    logRelay: { ...RAY_CLI, isInJob: true, programEndedAt: status.rayJobInfo?.endTime },
  };
}

function progressOf({ status = {} }: RayJob): ParentDetails['progress'] {
  const { jobDeploymentStatus: state, jobStatus = '' } = status;
  const starting = (message: string): ParentDetails['progress'] => ({ state: 'starting', message });
  if (state === 'Waiting') return starting('waiting for a job to be submitted to Ray, and named in spec.jobId');
  if (state === 'Retrying') return starting('it failed, and its Ray cluster is being replaced');
  if (!/^(Running|Complete|Failed)$/.test(state ?? '')) return starting('waiting for its Ray cluster');
  return /^(PENDING|)$/.test(jobStatus)
    ? starting('waiting for Ray to start its entrypoint')
    : { state: 'running', message: '' };
}

function entrypointOf(command: readonly string[]): string {
  const unsafe = command.find((argument) => !PLAIN_ARGUMENT.test(argument));
  if (unsafe === undefined) return command.join(' ');
  throw new UserError(
    `a RayJob's COMMAND cannot have the argument ${JSON.stringify(unsafe)}, which Ray's shells would change`,
    {
      nextStep: 'Put the command in a script, or quote it yourself in spec.entrypoint.',
    },
  );
}

/** With `clusterSelector` it has no pods of its own, so a flag that changes a pod would do nothing. */
function checkUnedited(edit: (template: PodTemplate, group: string) => PodTemplate): void {
  const spec = { containers: [{ name: 'ray' }] };
  if (JSON.stringify(edit({ spec }, 'head').spec ?? spec) === JSON.stringify(spec)) return;
  throw new UserError(
    'a RayJob with clusterSelector has no pods of its own, for flags such as --env or --code to change',
    {
      nextStep: 'Leave them out, and use spec.runtimeEnvYAML.',
    },
  );
}
