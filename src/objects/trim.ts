import type { CoreV1Event, V1Job, V1Pod } from '@kubernetes/client-node';
import type { Json } from './manifest.ts';
import { COMPLETION_INDEX, DEFAULT_CONTAINER, JOB_SET_LABEL, KUEUE_LABEL, MARK, POD_SET_LABEL } from './marks.ts';
import { boolean, listOf, number, record, sharedText, text, textMap, texts, type TypeOf } from './shape.ts';

/** The trimmed objects by resource. Their types come from the shapes below, so reading a dropped field fails to compile. */
export type Resources = { [Name in keyof typeof SHAPES]: TypeOf<(typeof SHAPES)[Name]> & { isTrimmed?: true } };

/**
 * Keeps the fields that kjob reads, and only where they have the right type. So thousands of objects fit in little
 * memory, and callers need only handle absence: never a null, or a number instead of a list.
 */
export function trim<Name extends keyof Resources>(resource: Name, raw: unknown): Resources[Name] {
  return SHAPES[resource](raw) ?? {};
}

const identity = texts('name', 'namespace', 'uid', 'resourceVersion', 'creationTimestamp');
const LABELS = [MARK.sweep, POD_SET_LABEL, ...Object.values(KUEUE_LABEL)];
const metadataFields = {
  ...identity,
  deletionTimestamp: text,
  deletionGracePeriodSeconds: number,
  labels: record(texts(...LABELS)),
  annotations: record(texts(...Object.values(MARK), COMPLETION_INDEX, DEFAULT_CONTAINER)),
  ownerReferences: listOf(record({ ...texts('apiVersion', 'kind', 'name', 'uid'), controller: boolean })),
};
const metadata = record(metadataFields);
export const conditions = listOf(record(texts('type', 'status', 'reason', 'message', 'lastTransitionTime')));

const probe = record({ failureThreshold: number });
const containerFields = {
  ...texts('name', 'image', 'restartPolicy'),
  stdin: boolean,
  tty: boolean,
  restartPolicyRules: listOf(record(texts('action'))),
  resources: record({ requests: textMap, limits: textMap }),
  livenessProbe: probe,
  startupProbe: probe,
};
const containers = listOf(record(containerFields));
const commandLine = listOf(sharedText());
const podFields = {
  ...texts('nodeName', 'restartPolicy', 'schedulerName'),
  containers,
  initContainers: containers,
  ephemeralContainers: listOf(record(texts('name'))),
  activeDeadlineSeconds: number,
  terminationGracePeriodSeconds: number,
  schedulingGates: listOf(record(texts('name'))),
};
const podTemplateSpec = record({
  ...podFields,
  containers: listOf(record({ ...containerFields, command: commandLine, args: commandLine })),
  volumes: listOf(record({ name: text, persistentVolumeClaim: record(texts('claimName')), ephemeral: record({}) })),
  resourceClaims: listOf(record(texts('resourceClaimName'))),
});
const containerState = record({
  waiting: record(texts('reason', 'message')),
  running: record(texts('startedAt')),
  terminated: record({ ...texts('reason', 'message', 'startedAt', 'finishedAt', 'containerID'), exitCode: number }),
});
const containerStatuses = listOf(
  record({
    ...texts('name', 'containerID'),
    restartCount: number,
    started: boolean,
    state: containerState,
    lastState: containerState,
  }),
);

const failureRule = record({
  action: text,
  onExitCodes: record({ ...texts('containerName', 'operator'), values: listOf(number) }),
  onPodConditions: listOf(record(texts('type', 'status'))),
});

const SHAPES = {
  jobs: record({
    metadata: record({ ...metadataFields, labels: record(texts(...LABELS, ...Object.values(JOB_SET_LABEL))) }),
    spec: record({
      ...texts('completionMode', 'managedBy', 'podReplacementPolicy'),
      suspend: boolean,
      parallelism: number,
      completions: number,
      backoffLimit: number,
      backoffLimitPerIndex: number,
      activeDeadlineSeconds: number,
      ttlSecondsAfterFinished: number,
      podFailurePolicy: record({ rules: listOf(failureRule) }),
      selector: record({
        matchLabels: textMap,
        matchExpressions: listOf(record({ ...texts('key', 'operator'), values: listOf(text) })),
      }),
      template: record({ metadata, spec: podTemplateSpec }),
    }),
    status: record({
      ...texts('startTime', 'completionTime', 'completedIndexes', 'failedIndexes'),
      conditions,
      active: number,
      ready: number,
      succeeded: number,
      failed: number,
      uncountedTerminatedPods: record({ succeeded: listOf(text), failed: listOf(text) }),
    }),
  }),
  pods: record({
    metadata,
    spec: record(podFields),
    status: record({
      ...texts('phase', 'reason', 'message'),
      conditions,
      containerStatuses,
      initContainerStatuses: containerStatuses,
    }),
  }),
  events: record({
    ...texts('type', 'reason', 'message', 'firstTimestamp', 'lastTimestamp', 'eventTime'),
    metadata: record(identity),
    involvedObject: record(texts('kind', 'name', 'uid', 'fieldPath')),
    count: number,
    series: record({ lastObservedTime: text, count: number }),
  }),
  // Kueue's v1beta1 and v1beta2 share these fields, but for the priority class and v1beta1's misspelled "Exexcution".
  workloads: record({
    metadata,
    spec: record({
      ...texts('queueName', 'priorityClassName'),
      active: boolean,
      priorityClassRef: record(texts('name')),
      maximumExecutionTimeSeconds: number,
      podSets: listOf(record({ count: number, minCount: number })),
    }),
    status: record({
      clusterName: text,
      accumulatedPastExecutionTimeSeconds: number,
      accumulatedPastExexcutionTimeSeconds: number,
      resourceRequests: listOf(record({ resources: textMap })),
      conditions,
      admission: record({
        clusterQueue: text,
        podSetAssignments: listOf(record({ flavors: textMap, resourceUsage: textMap, count: number })),
      }),
      admissionChecks: listOf(record(texts('name', 'state', 'message'))),
      requeueState: record(texts('requeueAt')),
      schedulingStats: record({ evictions: listOf(record({ ...texts('reason', 'underlyingCause'), count: number })) }),
    }),
  }),
  localqueues: record({
    metadata,
    spec: record(texts('clusterQueue')),
    status: record({
      pendingWorkloads: number,
      admittedWorkloads: number,
      flavorsReservation: listOf(record({ name: text, resources: listOf(record(texts('name', 'total'))) })),
    }),
  }),
};

/** The names, at any depth, of the fields in `Kept` that `Whole` does not have. */
type UnknownFields<Kept, Whole> = Kept extends (infer Item)[]
  ? UnknownFields<Item, Whole extends (infer WholeItem)[] ? WholeItem : never>
  : Kept extends object
    ? {
        [Name in keyof Kept]-?: Name extends keyof Whole
          ? UnknownFields<NonNullable<Kept[Name]>, NonNullable<Whole[Name]>>
          : Name;
      }[keyof Kept]
    : never;
type None<Fields extends never> = Fields;

/** Fails to compile where a shape misspells a field of the Kubernetes API, which would then always read as absent. */
export type MisspeltFields = [
  None<UnknownFields<TypeOf<typeof SHAPES.jobs>, Json<V1Job>>>,
  None<UnknownFields<TypeOf<typeof SHAPES.pods>, Json<V1Pod>>>,
  None<UnknownFields<TypeOf<typeof SHAPES.events>, Json<CoreV1Event>>>,
];
