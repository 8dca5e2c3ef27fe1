import { expect, test } from 'vitest';
import { aJob, anEvent, aPod, exited, is, isNot, reportAfter, running, waiting } from './builders.ts';

const pending = (reason, message, more) => aPod('Pending', { main: waiting(reason, message) }, more);
const unscheduled = (message) =>
  aPod('Pending', {}, { status: { conditions: [isNot('PodScheduled', { reason: 'Unschedulable', message })] } });
const refused = (why) => anEvent('job', 'FailedCreate', `Error creating: pods "train-x7k2p" is forbidden: ${why}`);
const NO_SECRET = anEvent('pod', 'FailedMount', 'MountVolume.SetUp failed for volume "v" : secret "db" not found');
const creating = pending('ContainerCreating');

test.each([
  [
    'the first pull error outlives the back-off',
    {
      pods: [
        [
          pending('ErrImagePull', 'failed to pull and unpack image "x": 401 Unauthorized'),
          pending('ImagePullBackOff', 'Back-off'),
        ],
      ],
    },
    'stuck',
    'cannot pull image "lab/train:3": 401 Unauthorized',
  ],
  [
    'a late attach finds it in the events',
    {
      pods: [pending('ImagePullBackOff', 'Back-off')],
      events: [anEvent('pod', 'Failed', 'Failed to pull image "lab/train:3": not found')],
    },
    'stuck',
    ': not found',
  ],
  ['an invalid image', { pods: [pending('InvalidImageName')] }, 'stuck', 'not a valid image name'],
  [
    'a missing Secret for the environment',
    { pods: [pending('CreateContainerConfigError', 'secret "db" not found')] },
    'stuck',
    'secret "db" not found',
  ],
  [
    'a missing Secret for a volume',
    { pods: [creating], events: [NO_SECRET] },
    'stuck',
    'volume "v": secret "db" not found',
  ],
  [
    'a mount that was mended',
    { pods: [creating], events: [NO_SECRET, anEvent('pod', 'Pulling', '', 20)] },
    'starting',
    'pulling',
  ],
  [
    'a volume that is slow to attach',
    { pods: [creating], events: [anEvent('pod', 'FailedMount', 'timed out waiting')] },
    'starting',
    'timed out',
  ],
  [
    'a missing claim',
    { pods: [unscheduled('0/3 nodes are available: persistentvolumeclaim "data" not found. preemption: no')] },
    'stuck',
    '"data" not found',
  ],
  [
    'a full cluster',
    { pods: [unscheduled('0/3 nodes are available: 3 Insufficient cpu. preemption: no')] },
    'starting',
    /Insufficient cpu$/,
  ],
  [
    'a scheduling gate',
    { pods: [aPod('Pending', {}, { spec: { schedulingGates: [{ name: 'topology' }] } })] },
    'queued',
    'topology',
  ],
  [
    'a refused pod',
    { events: [refused('violates PodSecurity "restricted"')] },
    'stuck',
    /^its pod is refused: violates/,
  ],
  ['a full ResourceQuota', { events: [refused('exceeded quota: team')] }, 'starting', 'exceeded quota'],
  [
    'a refusal that has cleared',
    { pods: [pending('ContainerCreating', '', { created: 20 })], events: [refused('no account')] },
    'starting',
    '',
  ],
  [
    'only a sidecar runs',
    { pods: [pending('ErrImagePull', 'gone', { sidecars: { proxy: running } })] },
    'stuck',
    'gone',
  ],
  ['a quick start is not worth a word', { pods: [creating], seconds: 5 }, 'starting', /^$/],
  ['a slow one is', { pods: [creating] }, 'starting', 'waiting for its pod'],
  [
    'only an ordinary sidecar runs',
    { pods: [aPod('Pending', { main: waiting('ErrImagePull', 'gone'), proxy: running })] },
    'stuck',
    'gone',
  ],
  ['an init container runs', { pods: [pending('PodInitializing', '', { init: { prepare: running } })] }, 'running', ''],
  [
    'a restart is due',
    { pods: [pending('CrashLoopBackOff', '', { last: exited(7) })] },
    'starting',
    'code 7; retrying',
  ],
  [
    'a new pod is due',
    { job: aJob({ spec: { backoffLimit: 2 } }), pods: [aPod('Failed', { main: exited(7) })] },
    'starting',
    'code 7; retrying',
  ],
  ['the verdict is due', { pods: [aPod('Failed', { main: exited(7) })] }, 'running', 'finishing'],
  [
    'one stuck pod among running ones',
    { pods: [aPod('Running', { main: running }), pending('InvalidImageName', '', { name: 'b', index: 2 })] },
    'running',
    'pod 2: "lab/train:3" is not',
  ],
  [
    'an ordinary sidecar lingers',
    { pods: [aPod('Running', { main: exited(0), proxy: running })] },
    'running',
    'proxy keeps the pod alive',
  ],
  ['a sidecar may yet end', { pods: [aPod('Running', { main: exited(0, 58), proxy: running })] }, 'running', /^$/],
  [
    'pods are unreadable',
    { job: aJob({ status: { active: 1, ready: 1 } }), access: { pods: 'forbidden' } },
    'running',
    '',
  ],
  ['a person holds it', { job: aJob({ spec: { suspend: true }, conditions: [is('Suspended')] }) }, 'suspended', ''],
])('%s', (_, parts, state, words) => {
  const report = reportAfter(parts);
  expect(report.state).toBe(state);
  expect(report.message).toMatch(words);
  if (state === 'stuck') expect(report.nextStep).toMatch(/\.$/);
});
