import { expect, test } from 'vitest';
import { aJob, anEvent, aPod, exited, isNot, reportAfter, running, waiting } from './builders.ts';

const pending = (reason, message, more) => aPod('Pending', { main: waiting(reason, message) }, more);
const creating = pending('ContainerCreating');
const unscheduled = (message) =>
  aPod('Pending', {}, { status: { conditions: [isNot('PodScheduled', { reason: 'Unschedulable', message })] } });
const jobWithPod = (spec) => aJob({ spec: { template: { spec: { containers: [{ name: 'main' }], ...spec } } } });
const check = (parts, state, reason, text) => {
  const report = reportAfter(parts);
  expect(report).toMatchObject({ state, reason });
  expect(`${report.message}. ${report.nextStep}`).toMatch(text);
  if (state === 'stuck') expect(report.nextStep).toBeTruthy();
};

const forbidden = (why) => `pods "train-x7k2p" is forbidden: ${why}`;
const quota = (requested, used, limited) =>
  forbidden(`exceeded quota: team, requested: ${requested}, used: ${used}, limited: ${limited}`);
const failedCreate = (why) => [anEvent('job', 'FailedCreate', `Error creating: ${why}`)];
const POD_SECURITY = 'violates PodSecurity "restricted:latest": ';

// prettier-ignore
test.each([
  [quota('requests.memory=4Gi', 'requests.memory=0', 'requests.memory=1Gi'), 'stuck', 'ExceedsResourceQuota', 'quota team: requests.memory 4Gi is above the limit of 1Gi'],
  [quota('cpu=1,requests.nvidia.com/gpu=1', 'cpu=4,requests.nvidia.com/gpu=0', 'cpu=4,requests.nvidia.com/gpu=0'), 'stuck', 'ExceedsResourceQuota', 'team: requests.nvidia.com/gpu 1 is above'],
  [quota('requests.memory=1024Mi', 'requests.memory=1Mi', 'requests.memory=1Gi'), 'starting', 'ResourceQuotaFull', 'waiting for room'],
  [quota('cpu=900m', 'cpu=500m', 'cpu=1'), 'starting', 'ResourceQuotaFull', 'waiting for room'],
  [forbidden('status unknown for quota: team, resources: pods'), 'starting', 'ResourceQuotaFull', 'status unknown'],
  ['Operation cannot be fulfilled on resourcequotas "team": the object has been modified', 'starting', 'ResourceQuotaFull', 'modified'],
  [forbidden('failed quota: team: must specify limits.cpu for: main'), 'stuck', 'FailedCreate', '--limit'],
  [forbidden('maximum memory usage per Container is 1Gi, but limit is 4Gi'), 'stuck', 'FailedCreate', 'LimitRange'],
  [forbidden('error looking up service account ml/ci: serviceaccount "ci" not found'), 'stuck', 'FailedCreate', '--service-account'],
  [forbidden('no PriorityClass with name hihg was found'), 'stuck', 'FailedCreate', 'kubectl get priorityclasses'],
  [forbidden('pod rejected: RuntimeClass "kata" not found'), 'stuck', 'FailedCreate', 'kubectl get runtimeclasses'],
  [forbidden(`${POD_SECURITY}runAsNonRoot != true (pod or container "main" must set securityContext.runAsNonRoot=true)`), 'stuck', 'FailedCreate', '--restricted'],
  [forbidden(`${POD_SECURITY}restricted volume types (volume "v" uses restricted volume type "hostPath")`), 'stuck', 'FailedCreate', 'Remove what it names'],
  ['admission webhook "policy.example.com" denied the request: context deadline exceeded', 'stuck', 'FailedCreate', 'meet that policy'],
  [`pods "train-x" is forbidden: ValidatingAdmissionPolicy 'a' with binding 'b' denied request: too many requests`, 'stuck', 'FailedCreate', 'meet that policy'],
  ['Pod "train-x" is invalid: spec.containers[0].image: Required value', 'stuck', 'FailedCreate', /^its pod is refused: spec/],
  ['Internal error occurred: failed calling webhook "mesh.example.com": failed to call webhook: no endpoints available', 'starting', 'WebhookUnavailable', 'webhook: failed calling webhook "mesh.example.com"'],
  ['Internal error occurred: resource quota evaluation timed out', 'starting', 'ServerUnavailable', 'timed out'],
  [forbidden('not yet ready to handle request'), 'starting', 'ServerUnavailable', 'not yet ready'],
  ['etcdserver: leader changed', 'starting', 'ServerUnavailable', 'leader changed'],
])('a pod is not created: %s', (why, state, reason, text) => {
  check({ events: failedCreate(why) }, state, reason, text);
});

test.each([
  ['100m', 'starting', 'ResourceQuotaFull', 'waiting for room'],
  ['101m', 'stuck', 'ExceedsResourceQuota', 'cpu 3 × 101m is above the limit of 300m'],
])('all ranks must fit in a ResourceQuota at once: 3 of %s', (cpu, state, reason, text) => {
  const job = aJob({ annotations: { 'kubectl-kjob/nodes': '3' }, spec: { parallelism: 3, completions: 3 } });
  check({ job, events: failedCreate(quota(`cpu=${cpu}`, 'cpu=250m', 'cpu=300m')) }, state, reason, text);
});

const ID = 'a1'.repeat(32);

// prettier-ignore
test.each([
  ['CreateContainerError', 'context deadline exceeded', 'starting', 'RuntimeBusy', 'deadline exceeded; retrying'],
  ['CreateContainerError', `failed to reserve container name "main_x": name "main_x" is reserved for "${ID}"`, 'starting', 'RuntimeBusy', 'reserved for "…"'],
  ['CreateContainerConfigError', 'failed to sync secret cache: timed out waiting for the condition', 'starting', 'RuntimeBusy', 'secret cache'],
  ['CreateContainerConfigError', 'services have not yet been read at least once, cannot construct envvars', 'starting', 'RuntimeBusy', 'services'],
  ['ImageInspectError', 'rpc error: code = Unavailable desc = connection error', 'starting', 'RuntimeBusy', 'Unavailable'],
  ['CreateContainerError', 'failed to generate spec: no command specified', 'stuck', 'CreateContainerError', 'no command'],
  ['CreateContainerConfigError', "couldn't find key url in Secret ml/db", 'stuck', 'CreateContainerConfigError', 'Add the key'],
  ['CreateContainerConfigError', 'container has runAsNonRoot and image will run as root', 'stuck', 'CreateContainerConfigError', 'runAsUser'],
  ['ErrImagePull', 'pull QPS exceeded', 'starting', 'Pulling', 'QPS exceeded; retrying'],
  ['ErrImagePull', 'unexpected status from HEAD request: 503 Service Unavailable', 'starting', 'Pulling', '503'],
  ['ErrImagePull', 'dial tcp 127.0.0.1:1: connect: connection refused', 'stuck', 'ErrImagePull', 'refused'],
  ['PostStartHookError', 'failed', 'starting', 'BackingOff', 'a hook of container main failed'],
  ['RestartingAllContainers', 'removed', 'starting', 'BackingOff', 'restart rule'],
])('a container waits with %s: %s', (waitingReason, message, state, reason, text) => {
  check({ pods: [pending(waitingReason, message)] }, state, reason, text);
});

test('a pull that was throttled at first can still turn out to be a mistake', () => {
  const versions = ['pull QPS exceeded', 'not found'].map((error) => pending('ErrImagePull', error));
  check({ pods: [[...versions, pending('ImagePullBackOff', 'Back-off')]] }, 'stuck', 'ErrImagePull', 'not found');
});

test('a missing image pull secret is named', () => {
  const message = 'Unable to retrieve some image pull secrets (regcred); attempting to pull the image may not succeed.';
  const events = [anEvent('pod', 'FailedToRetrieveImagePullSecret', message)];
  check({ pods: [pending('ErrImagePull', '401')], events }, 'stuck', 'ErrImagePull', 'image pull secret regcred');
});

// prettier-ignore
test.each([
  ['FailedMount', 'MountVolume.SetUp failed for volume "v" : configmap references non-existent config key: a', 'stuck', 'Add the key'],
  ['FailedMount', 'MountVolume.SetUp failed for volume "t" : failed to fetch token: serviceaccounts "ci" not found', 'stuck', '"ci" not found'],
  ['FailedMount', 'driver name slow.example.com not found in the list of registered CSI drivers', 'starting', 'CSI'],
  ['FailedCreatePodSandBox', 'failed to get sandbox runtime: no runtime for "kata" is configured', 'stuck', 'RuntimeClass'],
  ['FailedCreatePodSandBox', `failed to setup network for sandbox "${ID}": no IP addresses`, 'starting', 'sandbox "…": no IP'],
  ['FailedPrepareDynamicResources', 'Failed to prepare dynamic resources: driver is not registered', 'starting', 'not registered'],
  ['NetworkNotReady', 'network is not ready: cni plugin not initialized', 'starting', 'cni'],
])('the kubelet reports %s: %s', (reason, message, state, text) => {
  check({ pods: [creating], events: [anEvent('pod', reason, message)] }, state, reason, text);
});

test.each([
  'persistentvolumeclaim "data" is being deleted',
  'persistentvolumeclaim "data" bound to non-existent persistentvolume "pv"',
  'storageclass.storage.k8s.io "fast" not found',
  'could not find ResourceClaim "ml/gpu"',
  'device class gpu.example.com does not exist',
])('the scheduler reports: %s', (message) => {
  check(
    { pods: [unscheduled(`0/3 nodes are available: ${message}. preemption: no`)] },
    'stuck',
    'ClaimNotFound',
    message,
  );
});

test('a missing ResourceClaimTemplate shows in an event alone', () => {
  const message =
    'PodResourceClaim gpu: resource claim template "one": resourceclaimtemplate.resource.k8s.io "one" not found';
  const events = [anEvent('pod', 'FailedResourceClaimCreation', message)];
  check({ pods: [aPod('Pending')], events }, 'stuck', 'ClaimNotFound', '"one" not found');
});

test('a missing ResourceClaim shows only in that the scheduler says nothing', () => {
  const job = jobWithPod({ resourceClaims: [{ resourceClaimName: 'gpu' }] });
  check({ job, pods: [aPod('Pending')], seconds: 20 }, 'starting', 'PodStarting', 'waiting for its pod');
  check({ job, pods: [aPod('Pending')] }, 'stuck', 'ClaimNotFound', 'needs gpu');
  check({ pods: [aPod('Pending')] }, 'starting', 'PodStarting', 'waiting for its pod');
});

test('another scheduler may take any time', () => {
  const pods = [aPod('Pending', {}, { spec: { schedulerName: 'volcano' } })];
  check({ pods }, 'starting', 'Unschedulable', 'scheduler volcano');
});

// prettier-ignore
test.each([
  ['data', 'storageclass.storage.k8s.io "fsat" not found', 'stuck', 'StorageClassNotFound', 'data has no volume: storageclass'],
  ['pod-scratch', 'no persistent volumes available for this claim and no storage class is set', 'stuck', 'StorageClassNotFound', 'pod-scratch'],
  ['data', 'Waiting for a volume to be created', 'starting', 'Unschedulable', 'data has no volume: Waiting'],
  ['another', 'storageclass.storage.k8s.io "fsat" not found', 'starting', 'Unschedulable', 'unbound immediate'],
])('claim %s has the event: %s', (name, message, state, reason, text) => {
  const job = jobWithPod({ volumes: [{ persistentVolumeClaim: { claimName: 'data' } }, { name: 'scratch', ephemeral: {} }] });
  const pods = [unscheduled('0/1 nodes are available: pod has unbound immediate PersistentVolumeClaims.')];
  check({ job, pods, claimEvents: [{ involvedObject: { name }, message }] }, state, reason, text);
});

function behindSidecar(status, main = waiting('PodInitializing')) {
  const pod = aPod('Pending', { main }, { sidecars: { tunnel: running } });
  const [spec] = pod.spec.initContainers;
  return {
    ...pod,
    spec: { ...pod.spec, initContainers: [{ ...spec, startupProbe: {} }] },
    status: { ...pod.status, initContainerStatuses: [{ name: 'tunnel', state: running, ...status }] },
  };
}
const ofTunnel = (reason, message) => ({
  ...anEvent('pod', reason, message),
  involvedObject: { uid: 'pod', fieldPath: 'spec.initContainers{tunnel}' },
});
const crashed = (restartCount, state = waiting('CrashLoopBackOff')) => ({ restartCount, state, lastState: exited(2) });
const UNHEALTHY = ofTunnel('Unhealthy', 'Startup probe failed: connection refused');
const KILLED = ofTunnel('Killing', 'Init container tunnel failed startup probe');

// prettier-ignore
test.each([
  ['has failed once', crashed(0), [], 'starting', 'BackingOff', 'sidecar tunnel exited with code 2; retrying'],
  ['is on its second try', crashed(1, running), [], 'starting', 'PodStarting', 'waiting for its pod'],
  ['has failed twice', crashed(1), [], 'stuck', 'SidecarNotStarted', 'tunnel keeps failing, so the program cannot start: it exited with code 2'],
  ['is on its third try', crashed(2, running), [], 'stuck', 'SidecarNotStarted', 'code 2'],
  ['came up on its third try', { ...crashed(2, running), started: true }, [], 'starting', 'PodStarting', 'waiting for its pod'],
  ['has yet to pass its probe', {}, [UNHEALTHY], 'starting', 'PodStarting', 'tunnel to pass its startup probe: connection refused'],
  ['never passes its probe', crashed(2, running), [UNHEALTHY, KILLED], 'stuck', 'SidecarNotStarted', 'failing its startup probe (connection refused)'],
])('a native sidecar %s', (_, status, events, state, reason, text) => {
  check({ pods: [behindSidecar(status)], events }, state, reason, text);
});

test('a native sidecar that fails beside the running program is not stuck', () => {
  check({ pods: [behindSidecar(crashed(5), running)] }, 'running', 'Running', 'tunnel exited with code 2; retrying');
});

test('the restarts of a native sidecar can fail the Job', () => {
  const pod = behindSidecar(crashed(2));
  const deleted = { ...aPod('Pending', {}, { deleted: 50 }).metadata };
  const job = aJob({ spec: { backoffLimit: 2 }, conditions: [{ type: 'Failed', status: 'True' }] });
  const pods = [{ ...pod, metadata: deleted, spec: { ...pod.spec, restartPolicy: 'OnFailure' } }];
  check({ job, pods }, 'failed', 'BackoffLimitExceeded', 'restarts of sidecar tunnel');
});
