import { expect, test } from 'vitest';
import { aJob, DEFAULT_ENV, planned, refusal } from './planning.ts';

const setDisruptionRule = (action) => ({ action, onPodConditions: [{ type: 'DisruptionTarget', status: 'True' }] });
const IGNORE = { podFailurePolicy: { rules: [setDisruptionRule('Ignore')] } };
const indexed = (count) => ({ completionMode: 'Indexed', completions: count, parallelism: count });
const withoutTemplate = ({ template: _template, ...spec }) => spec;

test.each([
  ['', 34, { backoffLimit: 0, ...IGNORE }],
  ['--retries=2', 26, { backoffLimit: 2, ...IGNORE }],
  ['--retries=2', 25, { backoffLimit: 2 }],
  ['--array=4', 29, { ...indexed(4), backoffLimitPerIndex: 0, ...IGNORE }],
  ['--array=4 --retries=1 --parallelism=2', 28, { ...indexed(4), parallelism: 2, backoffLimit: 1, ...IGNORE }],
  ['--completions=3', 24, { completions: 3, backoffLimit: 0 }],
  ['--no-rerun', 34, { backoffLimit: 0, podFailurePolicy: { rules: [setDisruptionRule('FailJob')] } }],
  ['--no-rerun', 24, { backoffLimit: 0 }],
  ['--nodes=2', 34, { ...indexed(2), backoffLimit: 0 }],
  ['--deadline=1.2s --ttl=2d', 24, { backoffLimit: 0, activeDeadlineSeconds: 2, ttlSecondsAfterFinished: 172800 }],
])('--image with "%s" on 1.%i', async (flags, minor, expected) => {
  expect(withoutTemplate((await planned(`--image=x ${flags}`, { minor })).spec)).toEqual(expected);
});

const EXIT_42 = { action: 'FailJob', onExitCodes: { operator: 'In', values: [42] } };

test.each([
  ['', { backoffLimit: 3 }, { backoffLimit: 3 }],
  ['--array=2', { backoffLimit: 3 }, { ...indexed(2), backoffLimitPerIndex: 3 }],
  ['--retries=1', { podReplacementPolicy: 'TerminatingOrFailed' }, { backoffLimit: 1, ...IGNORE }],
  [
    '--retries=1',
    { podFailurePolicy: { rules: [EXIT_42] } },
    { backoffLimit: 1, podFailurePolicy: { rules: [setDisruptionRule('Ignore'), EXIT_42] } },
  ],
  [
    '--no-rerun',
    { backoffLimit: 3, ...IGNORE },
    { backoffLimit: 0, podFailurePolicy: { rules: [setDisruptionRule('FailJob')] } },
  ],
  ['--nodes=2', { backoffLimitPerIndex: 3, ...IGNORE }, { ...indexed(2), backoffLimit: 0 }],
  ['--deadline=0 --ttl=0', { activeDeadlineSeconds: 5, ttlSecondsAfterFinished: 5 }, {}],
])('"%s" over a manifest with %j', async (flags, spec, expected) => {
  expect(withoutTemplate((await planned(flags, { manifest: aJob({ spec }) })).spec)).toEqual(expected);
});

test('restartPolicy OnFailure stays, unless retries are to be counted', async () => {
  const manifest = aJob({ pod: { restartPolicy: 'OnFailure' } });
  expect((await planned('', { manifest })).pod.restartPolicy).toBe('OnFailure');
  const { pod, notices } = await planned('--retries=1', { manifest });
  expect([pod.restartPolicy, notices]).toEqual(['Never', [expect.stringMatching(/restartPolicy is now Never/)]]);
});

test('an array on an old server says that its indexes share their retries', async () => {
  expect((await planned('--image=x --array=2', { minor: 28 })).notices).toEqual([expect.stringMatching(/1\.29/)]);
});

test("--no-rerun is refused in a manifest's queue", async () => {
  const manifest = aJob({ metadata: { labels: { 'kueue.x-k8s.io/queue-name': 'gpu' } } });
  expect(await refusal('--no-rerun', { manifest })).toMatch(/cannot be used in queue "gpu"/);
});

test('--nodes gives every rank the address of the first, for torchrun too', async () => {
  const { job, pod, env, owned } = await planned('ddp --image=x --nodes=4 --gpu=8 -e MASTER_PORT=1234');
  const rank = { fieldRef: { fieldPath: "metadata.annotations['batch.kubernetes.io/job-completion-index']" } };
  const plain = { NODE_RANK: rank, NNODES: '4', MASTER_ADDR: 'ddp-0.ddp', MASTER_PORT: '1234' };
  const torch = Object.fromEntries(Object.entries(plain).map(([name, value]) => [`PET_${name}`, value]));
  expect(env).toEqual({ ...DEFAULT_ENV, ...plain, ...torch, PET_NPROC_PER_NODE: '8' });
  expect([pod.subdomain, pod.terminationGracePeriodSeconds, job.metadata.annotations['kubectl-kjob/nodes']]).toEqual([
    'ddp',
    5,
    '4',
  ]);
  expect(owned).toEqual([
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { name: 'ddp', namespace: 'ml' },
      spec: { clusterIP: 'None', publishNotReadyAddresses: true, selector: { 'job-name': 'ddp' } },
    },
  ]);
});

test('--nodes keeps a grace period, and is never admitted in part', async () => {
  const manifest = aJob({ metadata: { annotations: { 'kueue.x-k8s.io/job-min-parallelism': '1' } } });
  const { job, pod } = await planned('--nodes=2 --grace-period=2m', { manifest });
  expect(pod.terminationGracePeriodSeconds).toBe(120);
  expect(job.metadata.annotations).not.toHaveProperty(['kueue.x-k8s.io/job-min-parallelism']);
});

test("--nodes refuses a manifest's Service of the same name", async () => {
  const service = { apiVersion: 'v1', kind: 'Service', metadata: { name: 'job' } };
  const manifest = { apiVersion: 'v1', kind: 'List', items: [service, aJob()] };
  expect(await refusal('--nodes=2', { manifest })).toMatch(/Service "job" is in the manifests, and kjob creates one/);
});
