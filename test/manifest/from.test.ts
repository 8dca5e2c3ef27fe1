import { expect, test } from 'vitest';
import { aJob, DEFAULT_ENV, asCreated, asStored, folderWith, partsOf, plan, planned, refusal } from './planning.ts';

const QUEUED = { 'kueue.x-k8s.io/queue-name': 'gpu' };
const FAILED = [{ type: 'Failed', status: 'True' }];
const created = async (line, status) => asCreated((await plan(line)).jobs[0], status);

test('a Job from a CronJob is marked and owned as by kubectl', async () => {
  const jobTemplate = { metadata: { labels: { team: 'a' } }, spec: aJob().spec };
  const cronJob = { kind: 'CronJob', metadata: { name: 'nightly', namespace: 'ml', uid: 'u' }, spec: { jobTemplate } };
  const { job, container } = await planned('--from=cronjob/nightly -- special', { objects: [cronJob] });
  expect(job.metadata).toMatchObject({
    name: expect.stringMatching(/^nightly-\w{5}$/),
    labels: { team: 'a' },
    annotations: { 'cronjob.kubernetes.io/instantiate': 'manual' },
  });
  expect(job.metadata.ownerReferences).toEqual([
    { apiVersion: 'batch/v1', kind: 'CronJob', name: 'nightly', uid: 'u', controller: true },
  ]);
  expect(container.command).toEqual(['special']);
});

test('a copy is what the same flags would have made under the new name', async () => {
  const folder = folderWith({ 'a.py': 'print(1)' });
  const flags = `--image=x --secret-env=A=1 --upload=${folder}:/app --nodes=2 --queue=gpu --label=a=b --result=/out/r -- run`;
  const copy = await plan('new --from=job/old', { objects: await created(`old ${flags}`) });
  const direct = await plan(`new ${flags}`);
  expect(copy.jobs[0].job).toEqual(direct.jobs[0].job);
  expect(new Set(copy.jobs[0].owned)).toEqual(new Set(direct.jobs[0].owned));
});

test('flags on a copy replace its uploads, secrets and result', async () => {
  const folder = folderWith({ old: 'old', new: 'new' });
  const objects = await created(
    `old --image=x --secret-env=A=1 --secret-env=B=1 --upload=${folder}/old:/a --result=/out/r --result-via=sidecar`,
  );
  const { owned, pod, container } = await planned(
    `new --from=job/old --secret-env=B=2 --upload=${folder}/new:/a --result=/r`,
    { objects },
  );
  expect(owned.map(({ metadata, data }) => [metadata.name, data])).toEqual([
    ['new-kjob-env', { A: 'MQ==', B: 'Mg==' }],
    ['new-kjob-upload-0', { '0-new': 'new' }],
  ]);
  expect([
    pod.volumes.length,
    container.volumeMounts.length,
    pod.initContainers,
    container.terminationMessagePath,
  ]).toEqual([1, 1, [], '/r']);
});

test('only the objects that the Job owns are copied', async () => {
  const configMap = (name) => ({ kind: 'ConfigMap', metadata: { name, namespace: 'ml' } });
  const volumes = ['own', 'shared', 'unreadable'].map((name) => ({ name, configMap: { name } }));
  const objects = [...asCreated({ job: aJob({ pod: { volumes } }), owned: [configMap('own')] }), configMap('shared')];
  const { owned, pod } = await planned('new --from=job/job', { objects });
  expect(pod.volumes.map((volume) => volume.configMap.name)).toEqual(['new-own', 'shared', 'unreadable']);
  expect(owned).toEqual([{ apiVersion: 'v1', ...configMap('new-own') }]);
});

test("a copy is refused where the old Job's Secret cannot be read", async () => {
  const [job] = await created('old --image=x --secret-env=A=1');
  expect(await refusal('--from=job/old', { objects: [job] })).toMatch(/no Secret old-kjob-env/);
});

const ADMITTED = asStored(
  aJob({
    metadata: { labels: QUEUED, annotations: { 'kueue.x-k8s.io/job-min-parallelism': '1' } },
    spec: { suspend: false, parallelism: 2, completions: 8, managedBy: 'kueue.x-k8s.io/multikueue' },
    podMetadata: {
      labels: { 'kueue.x-k8s.io/podset': 'main' },
      annotations: {
        'kueue.x-k8s.io/workload': 'w',
        'autoscaling.x-k8s.io/consume-provisioning-request': 'job-job-1',
        'cluster-autoscaler.kubernetes.io/provisioning-class-name': 'queued',
      },
    },
    pod: {
      nodeSelector: { mine: 'a', flavor: 'spot' },
      tolerations: [{ key: 'spot' }],
      schedulingGates: [{ name: 'kueue.x-k8s.io/topology' }],
    },
  }),
);

test("a copy has none of Kueue's placement, and its parallelism from before admission", async () => {
  const template = aJob({ pod: { nodeSelector: { mine: 'a' } } }).spec.template;
  const workloads = [{ spec: { podSets: [{ count: 8, template }] } }];
  const { spec, notices } = await planned('--from=job/job', { objects: [ADMITTED], workloads });
  expect(spec).toEqual({ suspend: true, parallelism: 8, completions: 8, template: { ...template, metadata: {} } });
  expect(notices).toEqual([]);
});

test('without the Workload, a copy says what it may have kept', async () => {
  const { spec, notices } = await planned('--from=job/job', { objects: [ADMITTED] });
  expect([spec.template.metadata, spec.template.spec.schedulingGates]).toEqual([{}, undefined]);
  expect(notices).toEqual([expect.stringMatching(/Workload of job\/job cannot be read/)]);
});

test('a copy of a suspended sweep Job is not suspended and not in the sweep', async () => {
  const [point] = await created('s --image=x --matrix=A=1');
  point.spec.suspend = true;
  const { job, env } = await planned('--from=job/s-0', { objects: [point] });
  expect([job.spec.suspend, job.metadata.labels, Object.keys(job.metadata.annotations), env]).toEqual([
    undefined,
    undefined,
    ['kubectl-kjob/submission'],
    { ...DEFAULT_ENV, A: '1' },
  ]);
});

test('--only-failed makes a Job of each index that did not succeed', async () => {
  const status = { conditions: FAILED, completedIndexes: '0,2-4', failedIndexes: '1' };
  const objects = await created('old --image=x --array=7 --retries=2 --secret-env=A=1', status);
  const { jobs, sweep } = await plan('again --from=job/old --only-failed', { objects });
  const points = jobs.map(partsOf);
  expect(sweep).toBe('again');
  expect(
    points.map(({ job, env, owned }) => [job.metadata.name, env.JOB_COMPLETION_INDEX, owned[0].metadata.name]),
  ).toEqual([
    ['again-1', '1', 'again-1-kjob-env'],
    ['again-5', '5', 'again-5-kjob-env'],
    ['again-6', '6', 'again-6-kjob-env'],
  ]);
  const { template, podFailurePolicy: _policy, ...spec } = points[1].spec;
  expect(spec).toEqual({ completions: 1, parallelism: 1, backoffLimit: 2 });
  expect(template.metadata.annotations).toEqual({ 'batch.kubernetes.io/job-completion-index': '5' });
  expect(JSON.parse(points[1].job.metadata.annotations['kubectl-kjob/point'])).toEqual({
    version: 1,
    index: 5,
    size: 3,
    params: { JOB_COMPLETION_INDEX: '5' },
  });
});

test.each([
  ['', { conditions: FAILED }, /is not an array/],
  ['--nodes=2', { conditions: FAILED }, /is not an array/],
  ['--array=2', { failedIndexes: '0' }, /has not ended/],
  ['--array=2', { conditions: [{ type: 'Complete', status: 'True' }], completedIndexes: '0-1' }, /no failed index/],
  ['--array=20000', { conditions: FAILED }, /20000 failed indexes/],
])('--only-failed of "%s" with %j is refused', async (flags, status, message) => {
  expect(
    await refusal('--from=job/old --only-failed', { objects: await created(`old --image=x ${flags}`, status) }),
  ).toMatch(message);
});
