import { DEFAULT_CONTAINER } from './job.ts';
import type { Job, KubeEvent, Pod } from './kubernetes.ts';
import { POD_SET_LABEL, type LocalQueue, type Workload } from './kueue.ts';
import { KUEUE_LABEL, MARK } from './marks.ts';
import { COMPLETION_INDEX } from './pod.ts';

export type Kinds = { jobs: Job; pods: Pod; events: KubeEvent; workloads: Workload; localqueues: LocalQueue };

/**
 * Keeps the fields that kjob reads, and only where they have the right type. So thousands of objects fit in little
 * memory, and the code above need only expect absence: never a null, or a number in place of a list.
 */
export function trim<Kind extends keyof Kinds>(kind: Kind, raw: unknown): Kinds[Kind] {
  return SHAPES[kind](raw) ?? {};
}

type Shape = (value: unknown) => unknown;

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
const text: Shape = (value) => (typeof value === 'string' ? value : undefined);
const number: Shape = (value) => (typeof value === 'number' ? value : undefined);
const boolean: Shape = (value) => (typeof value === 'boolean' ? value : undefined);
const textMap: Shape = (value) =>
  isRecord(value)
    ? Object.fromEntries(Object.entries(value).filter(([, item]) => typeof item === 'string'))
    : undefined;

function listOf(shape: Shape): Shape {
  return (value) => (Array.isArray(value) ? value.map(shape).filter((item) => item !== undefined) : undefined);
}

/** `texts` names the string fields, with spaces between. */
function record(texts: string, others: Record<string, Shape> = {}): (value: unknown) => object | undefined {
  const fields = [...(texts.match(/\S+/g) ?? []).map((name) => [name, text] as const), ...Object.entries(others)];
  return (value) => {
    if (!isRecord(value)) return undefined;
    const kept: Record<string, unknown> = {};
    for (const [name, shape] of fields) {
      const item = value[name] === undefined ? undefined : shape(value[name]);
      if (item !== undefined) kept[name] = item;
    }
    return kept;
  };
}

const metadata = record('name namespace uid resourceVersion creationTimestamp deletionTimestamp', {
  deletionGracePeriodSeconds: number,
  labels: record([MARK.sweep, POD_SET_LABEL, ...Object.values(KUEUE_LABEL)].join(' ')),
  annotations: record([...Object.values(MARK), COMPLETION_INDEX, DEFAULT_CONTAINER].join(' ')),
  ownerReferences: listOf(record('kind name uid')),
});
const conditions = listOf(record('type status reason message lastTransitionTime'));

const containers = listOf(record('name image restartPolicy', { resources: record('', { limits: record('memory') }) }));
const podSpec = record('nodeName restartPolicy', {
  containers,
  initContainers: containers,
  activeDeadlineSeconds: number,
  terminationGracePeriodSeconds: number,
  schedulingGates: listOf(record('name')),
});
const containerState = record('', {
  waiting: record('reason message'),
  running: record('startedAt'),
  terminated: record('reason message startedAt finishedAt containerID', { exitCode: number }),
});
const containerStatuses = listOf(
  record('name containerID', { restartCount: number, state: containerState, lastState: containerState }),
);

const failureRule = record('action', {
  onExitCodes: record('containerName operator', { values: listOf(number) }),
  onPodConditions: conditions,
});

const SHAPES = {
  jobs: record('', {
    metadata,
    spec: record('completionMode managedBy', {
      suspend: boolean,
      parallelism: number,
      completions: number,
      backoffLimit: number,
      backoffLimitPerIndex: number,
      activeDeadlineSeconds: number,
      ttlSecondsAfterFinished: number,
      podFailurePolicy: record('', { rules: listOf(failureRule) }),
      selector: record('', {
        matchLabels: textMap,
        matchExpressions: listOf(record('key operator', { values: listOf(text) })),
      }),
      template: record('', { metadata, spec: podSpec }),
    }),
    status: record('startTime completionTime completedIndexes failedIndexes', {
      conditions,
      active: number,
      ready: number,
      succeeded: number,
      failed: number,
      uncountedTerminatedPods: record('', { succeeded: listOf(text), failed: listOf(text) }),
    }),
  }),
  pods: record('', {
    metadata,
    spec: podSpec,
    status: record('phase reason message', { conditions, containerStatuses, initContainerStatuses: containerStatuses }),
  }),
  events: record('type reason message firstTimestamp lastTimestamp eventTime', {
    metadata: record('name namespace uid resourceVersion creationTimestamp'),
    involvedObject: record('kind name uid fieldPath'),
    count: number,
    series: record('lastObservedTime', { count: number }),
  }),
  workloads: record('', {
    metadata,
    spec: record('queueName priorityClassName', {
      active: boolean,
      priorityClassRef: record('name'),
      maximumExecutionTimeSeconds: number,
      podSets: listOf(record('', { count: number, minCount: number })),
    }),
    status: record('clusterName', {
      conditions,
      admission: record('clusterQueue', {
        podSetAssignments: listOf(record('', { flavors: textMap, resourceUsage: textMap, count: number })),
      }),
      admissionChecks: listOf(record('name state message')),
      requeueState: record('requeueAt'),
      schedulingStats: record('', { evictions: listOf(record('reason underlyingCause', { count: number })) }),
    }),
  }),
  localqueues: record('', {
    metadata,
    spec: record('clusterQueue'),
    status: record('', {
      pendingWorkloads: number,
      admittedWorkloads: number,
      flavorsReservation: listOf(record('name', { resources: listOf(record('name total')) })),
    }),
  }),
};
