import { expect } from 'vitest';
import { jobAsTarget } from '../../src/kinds/kinds.ts';
import { trim } from '../../src/objects/trim.ts';
import { chooseJob, runningContainerOf } from '../../src/streams/container-choice.ts';
import { ContainerTracker } from '../../src/streams/container-tracker.ts';
import { findRunningContainer } from '../../src/streams/find-container.ts';
import { finished, test as clusterTest } from '../cluster/connected.ts';

const test = clusterTest.extend({
  async train({ cluster, jobs, stop }, use) {
    const target = jobAsTarget(trim('jobs', jobs.add('train')));
    const states = [];
    const sink = ({ report }) => void states.push(report?.state);
    const limits = { timeoutMs: 10_000, queueTimeoutMs: Infinity, stuckTimeoutMs: 3000 };
    const options = { sink, limits, signal: stop.signal };
    await use({
      states,
      find: (choice = {}) => findRunningContainer(cluster, target, choice, options),
      track: () => ContainerTracker.start(cluster, target, {}, options),
    });
  },
});

test('a running pod costs one request', async ({ server, jobs, train }) => {
  jobs.start('train');
  expect(await train.find()).toMatchObject({ namespace: 'ml', pod: 'train-0', container: 'main' });
  expect(server.requests).toHaveLength(1);
});

test('the current pod is followed through the queue and a preemption', async ({ jobs, train, clock, stop }) => {
  jobs.enqueue('train');
  const tracker = await finished(clock, train.track());
  for (const pod of ['train-0', 'train-1']) {
    const running = tracker.waitForRunning(stop.signal);
    await clock.advance(2000);
    expect(train.states.at(-1)).toBe('queued');
    jobs.start('train');
    expect(await finished(clock, running)).toMatchObject({ pod });
    jobs.preempt('train');
    await clock.until(() => !tracker.current);
  }
});

test.for([
  ['has ended', (jobs) => jobs.finish('train', { exitCode: 3 }), {}, undefined, /has failed, so it has no running pod/],
  ['is stuck', (jobs) => jobs.schedule('train', 'ErrImageNeverPull'), {}, 126, /cannot start/],
  ['stays queued', (jobs) => jobs.enqueue('train'), {}, 124, /--timeout of 10s/],
  ['has no such container', (jobs) => jobs.start('train'), { container: 'mian' }, undefined, /no container named/],
])('there is no pod where the Job %s', async ([, act, choice, exitCode, message], { jobs, train, clock }) => {
  act(jobs);
  const error = await finished(clock, train.find(choice)).catch((error) => error);
  expect([error.exitCode, error.message]).toEqual([exitCode, expect.stringMatching(message)]);
});

test('an index picks the pod of an array, or the point of a sweep', () => {
  const template = { spec: { containers: [{ name: 'main' }] } };
  const array = { spec: { completionMode: 'Indexed', completions: 3, template } };
  const pods = [2, 0, 1].map((index) => ({
    metadata: {
      name: `pod-${index}`,
      annotations: { 'batch.kubernetes.io/job-completion-index': `${index}` },
      deletionTimestamp: index === 0 ? '2026-01-31T09:00:00Z' : undefined,
    },
    status: { containerStatuses: [{ name: 'main', state: { running: {} } }] },
  }));
  const picked = [undefined, 0, 2].map((index) => runningContainerOf(array, pods, { index })?.pod);
  expect(picked).toEqual(['pod-1', undefined, 'pod-2']);
  expect(() => chooseJob(jobAsTarget(array), { index: 3 })).toThrow('there is no index 3');

  const point = (index) => ({
    metadata: { annotations: { 'kubectl-kjob/point': JSON.stringify({ version: 1, index, size: 2 }) } },
  });
  const sweep = { kind: { noun: 'sweep' }, name: 'tune', jobs: [point(0), point(1)] };
  expect(chooseJob(sweep, { index: 1 })).toEqual({ job: point(1), choice: {} });
  expect(() => chooseJob(sweep, {})).toThrow('the sweep tune has several Jobs');
});
