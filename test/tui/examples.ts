import { ago, aPod, aQueue, aReport } from './builders.ts';

const period = (state, from, to, reason = '') => ({ state, reason, from: ago(from), to: to ? ago(to) : null });

export const training = aReport('train-7b', {
  message: 'pod 2 is pulling its image',
  createdAt: ago(3120),
  startedAt: ago(2880),
  counts: { parallelism: 4, running: 3 },
  attempts: [{ reason: 'Preempted' }, { reason: null }],
  timeline: [
    period('queued', 3120, 2880),
    period('running', 2880, 1740),
    period('queued', 1740, 1200, 'Preempted'),
    period('starting', 1200, 1140),
    period('running', 1140),
  ],
  queue: aQueue({
    admitted: true,
    flavors: ['a100'],
    priorityClass: 'normal',
    admittedWorkloads: 2,
    pendingWorkloads: 1,
    evictions: 1,
    evictionReasons: [{ reason: 'Preempted', count: 1 }],
  }),
  pods: [
    aPod('train-7b-0-old11', { index: 0, phase: 'Running', node: 'gpu-01', deleted: true, message: 'preempted' }),
    aPod('train-7b-0-x7k2p', { index: 0, phase: 'Running', node: 'gpu-03' }),
    aPod('train-7b-2-m2d9q', { index: 2, phase: 'Pending', node: 'gpu-07', message: 'pulling its image' }),
  ],
});

export const queued = aReport('eval', {
  state: 'queued',
  message: '1 more nvidia.com/gpu needed in flavor a100',
  queue: aQueue({ position: 2, checks: [{ name: 'capacity', state: 'Pending', message: 'waiting for nodes' }] }),
  timeline: [period('queued', 180)],
});

export const stuck = aReport('report', {
  state: 'stuck',
  createdAt: ago(40),
  message: 'secret "db" not found',
  nextStep: 'Create the Secret.',
  timeline: [period('starting', 40, 38), period('stuck', 38)],
  pods: [aPod('report-k9x2z', { stuck: true, containers: [{ state: 'waiting', reason: 'ConfigError', restarts: 2 }] })],
  events: [
    { time: ago(39), type: 'Normal', object: 'job/report', reason: 'SuccessfulCreate', message: 'Created', count: 1 },
    { time: ago(9), type: 'Warning', object: 'pod/report-k9x2z', reason: 'Failed', message: 'no secret', count: 4 },
  ],
});

const group = (outcome, ranges, cause = null) => {
  return { outcome, cause, ranges, count: ranges.reduce((sum, [first, last]) => sum + last - first + 1, 0) };
};

export const array = aReport('shards', {
  counts: { parallelism: 8, completions: 100, running: 8, succeeded: 58 },
  // prettier-ignore
  indexes: [
    group('succeeded', [[0, 16], [19, 59]]),
    group('failed', [[17, 18]], 'exit code 3'),
    group('running', [[60, 67]]),
    group('pending', [[68, 99]]),
  ],
});

export const point = (index, fields) =>
  aReport(`tune-${index}`, {
    state: 'succeeded',
    startedAt: ago(170),
    finishedAt: ago(100),
    counts: { succeeded: 1 },
    sweep: { name: 'tune', index, size: 12 },
    params: { lr: `0.${index}` },
    ...fields,
  });
