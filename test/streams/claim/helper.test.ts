import { expect } from 'vitest';
import { failWith, precededBy } from '../../support/api-server/faults.ts';
import { JobSetController } from '../../support/api-server/job-set-controller.ts';
import { MINUTE } from '../../support/fake-clock.ts';
import { test as inProcessTest } from '../../support/in-process.ts';

/** The helper has run once the command gets as far as this answer from its pod. */
const REACHED = { code: 125, stderr: /cannot read pvc\/data:\S*: it does not exist/ };
const MOUNTS = {
  volumes: [{ name: 'v', persistentVolumeClaim: { claimName: 'data' } }],
  containers: [{ name: 'main', image: 'i', volumeMounts: [{ name: 'v', mountPath: '/data' }] }],
};

const test = inProcessTest.extend({
  /** `admit` returns why a pod is refused, if it is. `tried` has every helper that was created. */
  async claim({ server, jobs, kjob, sandbox }, use) {
    const claim = {
      tried: [],
      admit: (_pod, _name): string | undefined => undefined,
      put: (mode) =>
        server.put('persistentvolumeclaims', { metadata: { name: 'data' }, spec: { accessModes: [mode] } }),
      cp: (...flags) => kjob(['cp', 'pvc/data:a', sandbox.dir, ...flags]),
      get pod() {
        return claim.tried.at(-1).spec.template.spec;
      },
    };
    claim.put('ReadWriteOnce');
    jobs.onCreate((name) => {
      const job = server.get('jobs', name);
      if (!job || !name.startsWith('kjob-helper-')) return;
      claim.tried.push(job);
      const refusal = claim.admit(job.spec.template.spec, name);
      if (refusal === undefined) return void jobs.start(name);
      if (refusal === '') return;
      server.put('events', {
        metadata: { name },
        involvedObject: { kind: 'Job', name, uid: job.metadata.uid },
        type: 'Warning',
        reason: 'FailedCreate',
        message: `Error creating: pods "${name}-x" is forbidden: ${refusal}`,
      });
    });
    server.onStream('exec', (stream) => (stream.send(2, 'ls: ./a: No such file or directory\n'), stream.exit(1)));
    await use(claim);
  },
});

test('the helper is bounded, asks for nothing, and is deleted', async ({ claim, server }) => {
  await claim.cp().expect(REACHED);
  expect(claim.tried).toMatchObject([{ spec: { activeDeadlineSeconds: 21_600, ttlSecondsAfterFinished: 60 } }]);
  expect(claim.pod.containers[0].resources).toEqual({ requests: {}, limits: {} });
  expect(claim.pod.containers[0].volumeMounts[0].readOnly).toBe(true);
  expect(server.names('jobs')).toEqual([]);
});

test('it joins the pod that holds the claim, as its user', async ({ claim, jobs, server }) => {
  const tolerations = [{ key: 'gpu', operator: 'Exists' }];
  jobs.add('train', { pod: { ...MOUNTS, tolerations, securityContext: { runAsUser: 42, fsGroup: 7 } } });
  jobs.start('train');
  await claim.cp().expect({ code: 125, stderr: /as user 42, like pod train-0/ });
  expect(claim.pod).toMatchObject({ tolerations, securityContext: { runAsUser: 42, fsGroup: 7, runAsNonRoot: true } });
  expect(JSON.stringify(claim.pod.affinity)).toMatch(/metadata.name.*node-1/);

  claim.put('ReadWriteMany');
  await claim.cp('--run-as-user=0').expect(REACHED);
  expect([claim.pod.affinity, claim.pod.securityContext.runAsUser]).toEqual([undefined, 0]);

  claim.put('ReadWriteOncePod');
  await claim.cp().expect({ code: 125, stderr: /its files are at job\/train:\/data/ });
  expect(server.names('jobs')).toEqual(['train']);
});

test('it answers Pod Security, a LimitRange and a quota in turn', async ({ claim, server }) => {
  claim.admit = ({ securityContext, containers: [{ resources }] }) => {
    if (!securityContext.runAsNonRoot) return 'violates PodSecurity "restricted:latest": runAsNonRoot != true';
    if (resources.limits.cpu !== '300m') return 'maximum cpu usage per Pod is 300m.  No limit is specified';
    if (!resources.limits.memory) return 'failed quota: q: must specify limits.memory for: c; requests.memory for: c';
    if (resources.requests.memory === '0') return 'minimum memory usage per Container is 256Mi, but request is 0';
  };
  await claim.cp().expect(REACHED);
  expect(claim.pod.securityContext).toMatchObject({ runAsUser: 1000, seccompProfile: { type: 'RuntimeDefault' } });
  const resources = { requests: { cpu: '0', memory: '256Mi' }, limits: { cpu: '300m', memory: '256Mi' } };
  expect([claim.pod.containers[0].resources, server.names('jobs')]).toEqual([resources, []]);
});

test('a refusal that it cannot answer is an error, and leaves nothing', async ({ claim, server }) => {
  claim.admit = () => 'admission webhook "registry" denied the request: only our images';
  await claim
    .cp()
    .expect({ code: 125, stderr: /no helper Job can run for pvc\/data: .*only our images.*--helper-image/ });
  expect([claim.tried.length, server.names('jobs')]).toEqual([1, []]);
});

test('where every Job needs a queue, it takes one and says why it waits', async ({ claim, server, jobs, clock }) => {
  jobs.addQueue('team');
  const message = 'ValidatingAdmissionPolicy denied request: the label kueue.x-k8s.io/queue-name is required';
  server.intercept('create jobs', failWith(422, 'Invalid', message), { times: 1 });
  claim.admit = (_pod, name) => (jobs.enqueue(name, 'team'), '');
  const run = claim.cp();
  await clock.advance(MINUTE);
  expect(claim.tried.map((job) => job.metadata.labels['kueue.x-k8s.io/queue-name'])).toEqual(['team']);
  expect(run.stderr).toMatch(/the helper for pvc\/data, job\/kjob-helper-\w+, is queued: /);
  run.interrupt();
  await run.expect({ code: 130 });
  expect(server.names('jobs')).toEqual([]);
});

test('a Job that Kueue holds for want of a queue is made again with one', async ({ claim, server, jobs }) => {
  jobs.addQueue('team');
  const suspend = precededBy((request) => (request.body.spec.suspend = true));
  server.intercept('create jobs', suspend, { times: 1 });
  await claim.cp().expect(REACHED);
  expect(claim.tried.at(-1).metadata.labels['kueue.x-k8s.io/queue-name']).toBe('team');
  expect(server.names('jobs')).toEqual([]);
});

test.for(['preempt', 'finish'])(
  'after a %s of the helper, the copy goes on',
  async (action, { claim, server, jobs, clock }) => {
    const streams = server.onStream('exec', (stream) => {
      if (streams.length > 1) return (stream.send(2, 'ls: ./a: No such file or directory\n'), stream.exit(1));
      const { name } = claim.tried[0].metadata;
      jobs[action](name);
      if (action === 'preempt') clock.setTimer(MINUTE, () => jobs.start(name));
      stream.exit(137);
    });
    await claim.cp().expect(REACHED);
    expect([new Set(streams.map(({ pod }) => pod)).size, server.names('jobs')]).toEqual([2, []]);
  },
);

test('what cannot work is refused before anything is created', async ({ claim, server, kjob, sandbox }) => {
  await kjob(['cp', 'pvc/typo:a', sandbox.dir]).expect({ code: 125, stderr: /"typo" does not exist/ });
  await kjob(['cp', `${sandbox.dir}/typo`, 'pvc/data:']).expect({ code: 125, stderr: /typo": it does not exist/ });
  await kjob(['cp', 'pvc/data:a', `${sandbox.dir}/a/b`]).expect({ code: 125, stderr: /does not exist. Add --mkpath/ });
  await claim.cp('--queue=typo').expect({ code: 125, stderr: /LocalQueue "typo" does not exist/ });
  await claim.cp('--index=1').expect({ code: 125, stderr: /a claim has none/ });
  expect(server.writes).toEqual([]);
});

test("an ended Job's file comes from its claim, or the error says where to look", async ({
  claim,
  jobs,
  kjob,
  sandbox,
}) => {
  jobs.add('train', { pod: MOUNTS });
  jobs.add('plain');
  for (const name of ['train', 'plain']) jobs.finish(name);
  await kjob(['cp', 'job/train:/data/run/a', sandbox.dir]).expect({
    code: 125,
    stderr: /cannot read pvc\/data:run\/a/,
  });
  await kjob(['cp', 'job/train:/tmp/a', sandbox.dir]).expect({
    code: 125,
    stderr: /has succeeded.*still at pvc\/data:PATH/,
  });
  await kjob(['cp', 'job/plain:/a', sandbox.dir]).expect({ code: 125, stderr: /has succeeded.*--mount pvc\/NAME/ });
  expect(claim.tried).toHaveLength(1);
});

test("a suspended JobSet's file comes from the claim that its groups mount", async ({
  claim,
  server,
  jobs,
  kjob,
  sandbox,
}) => {
  const groups = { leader: { pod: MOUNTS }, worker: { pod: MOUNTS } };
  new JobSetController(server, jobs).add('set', { spec: { suspend: true } }, groups);
  const stderr = /jobset\/set has no running pod, so this uses pvc\/data:a\n.*cannot read pvc\/data:a/;
  await kjob(['cp', 'jobset/set:/data/a', sandbox.dir]).expect({ code: 125, stderr });
  expect(claim.tried).toHaveLength(1);
});
