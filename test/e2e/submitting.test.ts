import { randomBytes, createHash } from 'node:crypto';
import { expect } from 'vitest';
import { shellExample } from '../support/doc-examples.ts';
import { test } from '../support/fixtures.ts';
import { gate, openGate } from '../support/gates.ts';
import { IMAGE, QUEUED } from '../support/jobs.ts';
import { quotaOf } from '../support/queue.ts';
import { failureStatus, KUEUE } from '../support/resources.ts';
import { rule, USUAL_RULES } from '../support/rules.ts';
import { until } from '../support/until.ts';

const RULES = [
  ...USUAL_RULES,
  rule('', ['configmaps', 'secrets'], ['create', 'get', 'delete']),
  rule('batch', ['cronjobs'], ['create', 'get']),
];
const run = (stage, flags, script, options) =>
  stage.kjob(['run', `--image=${IMAGE}`, ...flags, '--', 'sh', '-c', script], options);
const enforceRestricted = (stage) =>
  stage.cluster.api('PATCH', `/api/v1/namespaces/${stage.namespace}`, {
    metadata: { labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } },
  });

test.for([
  ['From an image', 'hello world\n'],
  ['From manifests', 'north monday\n'],
  ['From a CronJob or an earlier Job', /created\nspecial\nspecial\n$/],
  ['Variables and secrets', 'good morning, fast, 7\n'],
  ['Uploads and mounts', 'from my laptop\n'],
  ['Resources and placement', '4711\n'],
])('the example "%s" runs', async ([heading, stdout], { stage }) => {
  await stage.grant(RULES);
  await stage.shell(shellExample('docs/running.md', heading)).expect({ code: 0, stdout });
});

test('the command and values from flags arrive verbatim', async ({ stage }) => {
  await stage.grant(RULES);
  const text = '$$ $(B) $$(B) $$$ $é "007"';
  const flags = ['-e', 'B=expanded', '-e', `A=${text}`, '--secret-env', `S=${text}`];
  const command = ['sh', '-c', 'printf "%s\\n" "$A" "$S" "$0"', text];
  await stage
    .kjob(['run', `--image=${IMAGE}`, ...flags, '--', ...command])
    .expect({ code: 0, stdout: `${text}\n`.repeat(3) });
});

test('--env-file is not taken by Node, which has a flag of that name', async ({ stage }) => {
  await run(stage, ['--env-file=absent'], 'true').expect({ code: 125, stderr: /"absent": it does not exist/ });
  const script = `kubectl kjob run --image ${IMAGE} --env-file <(echo A=piped) -- sh -c 'echo $A'`;
  await stage.shell(script).expect({ code: 0, stdout: 'piped\n' });
});

test('the server takes every flag at once', async ({ stage }) => {
  const flags = `--workdir=/a --keep-entrypoint --image-pull-policy=Never --image-pull-secret=p --env-from=secret/s --restricted
    --cpu=0.5 --memory=1gb --gpu=1 --shm-size=1gi --request=ephemeral-storage=1GB --mount=pvc/d:/d:ro --mount=cm/c:/c
    --pod-priority=low --service-account=sa --node-selector=a=b --toleration=t=v:NoExecute --toleration=u --label=l=1
    --annotation=a=1 --retries=2 --array=3 --parallelism=2 --deadline=1h --grace-period=1m --ttl=1d --result=/out/r`;
  const { stdout } = await run(stage, [...flags.split(/\s+/), '--dry-run=server', '-o', 'json'], 'true').expect({
    code: 0,
  });
  expect(stdout).toMatch(/"cpu": "500m"/);
  expect(await stage.list('jobs')).toEqual([]);
});

test('a full upload arrives exactly, and a single file hides nothing beside it', async ({ stage }) => {
  await stage.grant(RULES);
  const bytes = randomBytes(1024 * 1024);
  stage.write('full/é $(x)/a b.bin', bytes);
  stage.write('tool', '#!/bin/sh\necho tool\n', { mode: 0o700 });
  const stdout = `tool\n${createHash('sha256').update(bytes).digest('hex')}  /data/é $(x)/a b.bin\n`;
  await run(stage, ['--upload=full:/data', '--upload=tool:/bin/'], 'tool; sha256sum /data/*/*').expect({
    code: 0,
    stdout,
  });
});

test('a copy has its own uploads and secrets, which go when it does', async ({ stage }) => {
  await stage.grant(RULES);
  stage.write('note', 'uploaded\n');
  const flags = ['old', '--upload=note:/note', '--secret-env=S=hidden'];
  await run(stage, flags, 'cat /note; echo $S').expect({ code: 0, stdout: 'uploaded\nhidden\n' });
  await stage.kjob(['run', 'new', '--from=job/old', '-d']).expect({ code: 0 });
  await stage.remove('jobs/old');
  await Promise.all([stage.gone('secrets/old-kjob-env'), stage.gone('configmaps/old-kjob-upload-0')]);
  await stage.kjob(['run', '--from=job/new', '--rm']).expect({ code: 0, stdout: 'uploaded\nhidden\n' });
  await stage.remove('jobs/new');
  await Promise.all([stage.gone('secrets/new-kjob-env'), stage.gone('configmaps/new-kjob-upload-0')]);
});

test('no dry run shows a secret', async ({ stage }) => {
  await stage.grant(RULES);
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db' }, stringData: { key: 'hunter2' } };
  const manifest = { apiVersion: 'v1', kind: 'List', items: [secret, stage.job('true')] };
  for (const mode of ['client', 'server']) {
    const flags = ['--secret-env=S=hunter2', `--dry-run=${mode}`, '-o', 'yaml', '-v'];
    const { stdout, stderr } = await stage.follow(manifest, { flags }).expect({ code: 0, stdout: /job-kjob-env/ });
    expect(stdout + stderr).not.toMatch(/hunter2|aHVudGVyMg/);
  }
});

test('a Job that Kueue admitted runs again, from the cluster and from a saved file', async ({ stage }) => {
  await stage.queue();
  await stage.create('jobs', stage.job('echo again', { labels: QUEUED }));
  await stage.finished();
  await stage.kjob(['run', '--from=job/job', '--retries=1']).expect({ code: 0, stdout: 'again\n', stderr: /admitted/ });
  await stage
    .shell('kubectl get job job -o yaml | kubectl kjob run saved -f -')
    .expect({ code: 0, stdout: 'again\n', stderr: /admitted/ });
});

test("a copy has the pod's own labels and placement, and none of its flavor's", async ({ stage }) => {
  stage.needs('kueue');
  const spec = { nodeLabels: { 'kubernetes.io/os': 'linux' }, tolerations: [{ key: 'spot', operator: 'Exists' }] };
  const flavor = {
    apiVersion: 'kueue.x-k8s.io/v1beta2',
    kind: 'ResourceFlavor',
    metadata: { name: stage.namespace },
    spec,
  };
  await stage.createGlobal(`${KUEUE}/resourceflavors`, flavor);
  const flavors = [{ name: stage.namespace, resources: [{ name: 'cpu', nominalQuota: '100m' }] }];
  await stage.queue({ resourceGroups: [{ coveredResources: ['cpu'], flavors }] });
  await run(stage, ['job', '--queue=main', '--cpu=100m', '--label=team=a', '--toleration=mine'], 'true').expect({
    code: 0,
  });
  expect((await stage.get('jobs/job')).spec.template.spec.nodeSelector).toEqual(spec.nodeLabels);

  const { stdout } = await stage.kjob(['run', '--from=job/job', '--dry-run=client', '-o', 'json']).expect({ code: 0 });
  const { template } = JSON.parse(stdout).spec;
  expect([template.metadata, template.spec.nodeSelector, template.spec.tolerations]).toEqual([
    { labels: { team: 'a' } },
    undefined,
    [{ key: 'mine', operator: 'Exists' }],
  ]);
});

test("one index's failure stops no other, and each has its retries", async ({ stage }) => {
  stage.needs(29);
  const script = `echo $JOB_COMPLETION_INDEX; [ $JOB_COMPLETION_INDEX = 0 ] && exit 7; ${gate()}; echo done`;
  const manifest = stage.job(script, { pod: { restartPolicy: 'OnFailure' } });
  const following = stage.follow(manifest, { flags: ['--array=2', '--retries=1'] });
  await until(async () => (await stage.exists('jobs/job')).status.failedIndexes === '0');
  await openGate(stage);
  await following.expect({ code: 7, lines: ['0', '0', '1', 'done'] });
});

test.for([
  [[], 0, 'Complete'],
  [['--no-rerun'], 1, 'Failed'],
])('an eviction under %j', async ([flags, code, verdict], { stage }) => {
  stage.needs(26);
  const script = '[ -e /scratch/ran ] && exit; trap "exit 143" TERM; touch /scratch/ran; echo begun; sleep 999 & wait';
  const following = stage.follow(stage.job(script), { flags: ['--retries=0', ...flags] });
  await following.printed(/begun/);
  const [{ metadata }] = await stage.list('pods');
  await stage.create(`pods/${metadata.name}/eviction`, {
    apiVersion: 'policy/v1',
    kind: 'Eviction',
    metadata: { name: metadata.name },
  });
  await following.expect({ code });
  expect((await stage.finished()).type).toBe(verdict);
});

test.for([
  ['renamed into a folder', '/out/r', 'umask 77; printf "\\377\\0" >/out/new; mv /out/new /out/r'],
  ['written beside files of the image', '/bin/r', '[ -e /bin/sh ] && printf "\\377\\0" >/bin/r'],
])('the sidecar of a restricted pod carries bytes %s', async ([, path, script], { stage }) => {
  stage.needs(29);
  await enforceRestricted(stage);
  const flags = [
    'job',
    '--restricted',
    '--grace-period=1',
    `--result=${path}`,
    '--result-via=sidecar',
    `--helper-image=${IMAGE}`,
  ];
  await run(stage, flags, script).expect({ code: 0, stdout: '' });
  const { bytes } = await stage.kjob(['result', 'job']).expect({ code: 0 });
  expect([...bytes]).toEqual([255, 0]);
});

test('companions are reused when equal, and refused when not', async ({ stage }) => {
  await stage.grant([
    ...USUAL_RULES,
    rule('', ['secrets', 'services', 'persistentvolumeclaims', 'serviceaccounts'], ['create', 'get']),
  ]);
  const core = (kind, rest) => ({ apiVersion: 'v1', kind, metadata: { name: 'aid' }, ...rest });
  const manifest = (password) => ({
    apiVersion: 'v1',
    kind: 'List',
    items: [
      core('Secret', { stringData: { password } }),
      core('Service', { spec: { selector: { a: 'b' }, ports: [{ port: 80 }] } }),
      core('PersistentVolumeClaim', {
        spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1024Mi' } } },
      }),
      core('ServiceAccount'),
      stage.job('true'),
    ],
  });
  await stage.follow(manifest('one'), { flags: ['first', '-d'] }).expect({ code: 0 });
  await stage.follow(manifest('one'), { flags: ['second', '-d'] }).expect({ code: 0 });
  await stage
    .follow(manifest('hunter2'), { flags: ['third', '-d'] })
    .expect({ code: 125, stderr: /^(?![^]*hunter2)[^]*data\.password/ });
  expect(await stage.list('jobs')).toHaveLength(2);
});

const WITH_SIDECAR = ['run', 'job', `--image=${IMAGE}`, '--result=/out/r', '--result-via=sidecar', '--result-file=r'];
const LARGEST_RESULT = ['--', 'sh', '-c', 'head -c 4194304 /dev/urandom >/out/r'];

test("the result's sidecar meets a ResourceQuota that demands requests and limits", async ({ stage }) => {
  stage.needs(29);
  const hard = { 'requests.cpu': '10m', 'requests.memory': '32Mi', 'limits.cpu': '1', 'limits.memory': '1Gi' };
  await stage.resourceQuota(hard);
  await stage
    .kjob([...WITH_SIDECAR, '--cpu=10m', '--limit=cpu=500m', '--memory=32Mi', ...LARGEST_RESULT])
    .expect({ code: 0 });
});

test("the result's sidecar fits a queue that the program fills, and that covers no memory", async ({ stage }) => {
  stage.needs(29);
  await stage.queue({ resourceGroups: quotaOf({ cpu: '10m' }) });
  await stage.kjob([...WITH_SIDECAR, '--queue=main', '--cpu=10m', ...LARGEST_RESULT]).expect({ code: 0 });
});

test('a refusal that quotes a Secret is shown without its values', async ({ stage }) => {
  await stage.grant(RULES);
  const message = `admission webhook denied the request: letmein (${btoa('letmein')}) is too weak`;
  stage.relay.intercept((exchange) => {
    if (exchange.request.method !== 'POST' || !exchange.url.pathname.endsWith('/secrets')) return exchange.pass();
    exchange.response.writeHead(400).end(JSON.stringify(failureStatus(400, 'BadRequest', message)));
  });
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 's' }, stringData: { A: 'letmein' } };
  stage.write('job.json', JSON.stringify(secret) + JSON.stringify(stage.job('true')));
  for (const source of [[`--image=${IMAGE}`, '--secret-env=A=letmein'], ['--filename=job.json']]) {
    for (const mode of ['--dry-run=none', '--dry-run=server'])
      await stage
        .kjob(['run', ...source, mode])
        .expect({ code: 125, stderr: /: <redacted> \(<redacted>\) is too weak/ });
  }
  expect(await stage.list('jobs')).toEqual([]);
});

test('a server dry run says what --reattach would do', async ({ stage }) => {
  const run = (...flags) => stage.kjob(['run', 'job', `--image=${IMAGE}`, '--reattach', ...flags, '--', 'true']);
  await run('--detach').expect({ code: 0 });
  await run('--dry-run=server').expect({ code: 0, stdout: '', stderr: /job\/job exists, and would be followed/ });
  await run('--dry-run=server', '--env=A=1').expect({ code: 125, stderr: /what differs: env/ });
});

test('killed between the Job and its Secret, the same command with --reattach carries on', async ({ stage }) => {
  await stage.grant(RULES);
  const args = ['run', 'job', `--image=${IMAGE}`, '--secret-env=A=letmein', '--reattach', '--', 'sh', '-c', 'echo $A'];
  let isKilled = false;
  stage.relay.intercept((exchange) => {
    const { pathname, searchParams } = exchange.url;
    if (isKilled || !pathname.endsWith('/secrets') || searchParams.has('dryRun')) return exchange.pass();
    isKilled = true;
    first.kill('SIGKILL');
  });
  const first = stage.kjob(args);
  await first.ended;
  expect(await stage.list('secrets')).toEqual([]);
  await stage.kjob(args).expect({ code: 0, stdout: 'letmein\n', stderr: /reattached/ });
  await stage.remove('jobs/job');
  await stage.gone('secrets/job-kjob-env');
});
