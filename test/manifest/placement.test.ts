import { expect, test } from 'vitest';
import { aJob, DEFAULT_ENV, planned, refusal } from './planning.ts';

const QUEUE = 'kueue.x-k8s.io/queue-name';

test('--queue labels and suspends the Job', async () => {
  const { job, notices } = await planned('--image=x --queue=gpu --priority=high --max-exec-time=1h');
  expect(job.metadata.labels).toEqual({
    [QUEUE]: 'gpu',
    'kueue.x-k8s.io/priority-class': 'high',
    'kueue.x-k8s.io/max-exec-time-seconds': '3600',
  });
  expect([job.spec.suspend, notices]).toEqual([true, []]);
});

test('a queue label on the pod template alone is copied, with a notice', async () => {
  const { job, notices } = await planned('', { manifest: aJob({ podMetadata: { labels: { [QUEUE]: 'gpu' } } }) });
  expect([job.metadata.labels, job.spec.suspend]).toEqual([{ [QUEUE]: 'gpu' }, true]);
  expect(notices).toEqual([expect.stringMatching(/"gpu" is on the pod template/)]);
});

test("Kueue's flags without a queue get a notice", async () => {
  const { notices } = await planned('--image=x --priority=high --max-exec-time=1h');
  expect(notices).toEqual([expect.stringMatching(/--pod-priority/), expect.stringMatching(/--deadline/)]);
});

test('labels and annotations go to the Job and its pods', async () => {
  const { job } = await planned('--image=x --label=a=1,b= --annotation=note=x,y=z');
  for (const metadata of [job.metadata, job.spec.template.metadata]) {
    expect(metadata).toMatchObject({ labels: { a: '1', b: '' }, annotations: { note: 'x,y=z' } });
  }
});

test('node selector, tolerations, priority class and service account', async () => {
  const manifest = aJob({ pod: { nodeSelector: { zone: 'a' }, priority: 5, serviceAccount: 'old' } });
  const flags =
    '--node-selector=disk=ssd --toleration=spot --toleration=gpu=a100:noschedule --pod-priority=low --service-account=new';
  const { containers: _containers, ...pod } = (await planned(flags, { manifest })).pod;
  expect(pod).toEqual({
    restartPolicy: 'Never',
    nodeSelector: { zone: 'a', disk: 'ssd' },
    tolerations: [
      { key: 'spot', operator: 'Exists' },
      { key: 'gpu', operator: 'Equal', value: 'a100', effect: 'NoSchedule' },
    ],
    priorityClassName: 'low',
    serviceAccountName: 'new',
  });
});

test('--overrides comes last, merges containers by name, and deletes with null', async () => {
  const containers = [{ name: 'main', tty: true, command: ['$(A)'], env: [{ name: 'B', value: '2' }] }];
  const overrides = { spec: { backoffLimit: 9, podFailurePolicy: null, template: { spec: { containers } } } };
  const { spec, container, env } = await planned(`--image=x -e A=1 --overrides=${JSON.stringify(overrides)} -- a b`);
  expect([spec.backoffLimit, spec.podFailurePolicy, env]).toEqual([9, undefined, { ...DEFAULT_ENV, A: '1', B: '2' }]);
  expect(container).toMatchObject({ image: 'x', tty: true, command: ['$(A)'] });
});

test.each([
  ['{"metadata":{"name":"other"}}', /cannot change the Job's/],
  ['{"kind":"Pod"}', /cannot change the Job's/],
  ['{"spec":{"template":[]}}', /--overrides: spec.template must be a mapping/],
  ['{"spec":null}', /no containers/],
  [`{"a":${'['.repeat(5000)}${']'.repeat(5000)}}`, /nested more than 100/],
])('bad --overrides are refused (%#)', async (overrides, message) => {
  expect(await refusal(`--image=x --overrides=${overrides}`)).toMatch(message);
});
