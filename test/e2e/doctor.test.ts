import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { parse } from 'yaml';
import { PARENT_KINDS, typeOf } from '../../src/kinds/parent-kinds.ts';
import { FEATURES, resourceName } from '../../src/state/permissions.ts';
import { untilAllowed } from '../support/authorization.ts';
import { test } from '../support/fixtures.ts';
import { IMAGE, QUEUED } from '../support/jobs.ts';
import { untilAdmitted } from '../support/queue.ts';
import { rule } from '../support/rules.ts';
import { jsonOf } from '../support/schema.ts';
import { until } from '../support/until.ts';

const NOWHERE = { nodeSelector: { no: 'node' } };
const SUBMIT = `--image=${IMAGE} --node-selector=no=node --detach`;
const COPY = '--dry-run=client -oyaml --from';
const VIEW = 'watch waiting -v';
/** The tests of the streams check these. */
const STREAM_FEATURES = ['exec', 'cp', 'attach', 'port-forward'];
/** `list` and `watch` look for these, and do without them. */
const PARENT_FEATURES = PARENT_KINDS.map(typeOf);
const watching = (resource) => [VIEW, new RegExp(`/${resource}\\?watch=\\S* 200`)];

/** For each permission, a command, and what it prints only with that permission. Later ones use earlier ones' Jobs. */
const USES = {
  'get jobs': ['status failed', /State: +failed/],
  'create jobs': [`run plain ${SUBMIT}`, /created job/],
  'list jobs': ['list', /failed +failed/],
  'watch jobs': watching('jobs'),
  'delete jobs': ['delete plain', /plain deleted/],
  'list pods': ['status failed', /exit code 7/],
  'watch pods': watching('pods'),
  'get pods/log': ['logs failed', /^words$/m],
  'list events': ['status refused', /State: +stuck/],
  'watch events': watching('events'),
  'list workloads': ['status waiting', /Why: .*needs .*CPU/],
  'watch workloads': watching('workloads'),
  'list localqueues': [`run ${SUBMIT} --queue=mian`, /Its queues are: main/],
  'watch localqueues': watching('localqueues'),
  'get localqueues/pendingworkloads': ['status waiting', /position 1/],
  'patch jobs': ['suspend refused', /refused suspended/],
  'patch workloads': ['suspend waiting', /waiting suspended/],
  'create configmaps': [`run upload ${SUBMIT} --upload=file`, /created job/],
  'get configmaps': [`run ${COPY}=job/upload`, /kind: ConfigMap/],
  'patch configmaps': [`run sweep ${SUBMIT} --code=project --matrix=N=1,2`, /^sweep-1$/m],
  'create secrets': [`run secret ${SUBMIT} --secret-env=A=b`, /created job/],
  'get secrets': [`run ${COPY}=job/secret`, /kind: Secret/],
  'create services': [`run ranks ${SUBMIT} --nodes=2`, /created job/],
  'get cronjobs': [`run ${COPY}=cronjob/nightly`, /kind: Job/],
  'list pods.metrics.k8s.io': ['status holder -v', /metrics\.k8s\.io\S+ (200|404|503)/],
};

const nameOf = (permission) => `${permission.verb} ${resourceName(permission)}`;

const permissionsOf = ({ rules }) =>
  rules.flatMap(({ apiGroups: [group], resources: [resource], verbs }) =>
    verbs.map((verb) => ({ name: nameOf({ verb, group, resource }), rule: rule(group, [resource], [verb]) })),
  );

async function roleOf(stage, features) {
  const run = stage.kjob(['doctor', '-oyaml', ...features.map((feature) => `--with=${feature}`)]);
  return parse((await run.expect({ code: 0 })).stdout);
}

async function createJobs(stage) {
  stage.write('file', 'text');
  stage.write('project/file', 'text');
  await stage.create('jobs', stage.job('echo words; sleep 1; exit 7', { name: 'failed' }));
  await stage.create('jobs', stage.job('true', { name: 'refused', pod: { serviceAccountName: 'absent' } }));
  await stage.create('jobs', stage.job('true', { name: 'holder', labels: QUEUED, pod: NOWHERE }));
  await untilAdmitted(stage);
  await stage.create('jobs', stage.job('true', { name: 'waiting', labels: QUEUED }));
  const spec = { schedule: '@yearly', suspend: true, jobTemplate: { spec: stage.job('true').spec } };
  await stage.create('cronjobs', { metadata: { name: 'nightly' }, spec });
  await stage.finished('failed');
  await stage.kjob(['wait', 'refused', '--stuck-timeout=1s']).expect({ code: 126 });
  await until(async () => /insufficient/.test(JSON.stringify(await stage.list('workloads'))));
}

/** Resolves to the token of an account that has these permissions, and no others. */
async function accountWith(stage, name, permissions) {
  await stage.create('roles', { metadata: { name }, rules: permissions.map((permission) => permission.rule) });
  const subjects = [{ kind: 'ServiceAccount', name }];
  await stage.create('rolebindings', { metadata: { name }, roleRef: { kind: 'Role', name }, subjects });
  await untilAllowed(stage, { user: `system:serviceaccount:${stage.namespace}:${name}` }, permissions[0].rule);
  return stage.newToken(name);
}

async function outputOf(stage, line, token) {
  if (line === VIEW) return traceOfView(stage, token);
  const run = stage.kjob([...line.split(' '), `--token=${token}`]);
  await run.ended;
  return run.stdout + run.stderr;
}

/** Only the live view watches every kind. */
async function traceOfView(stage, token) {
  stage.write('trace', '');
  const terminal = stage.terminal(`kubectl kjob ${VIEW} --token=${token} 2>trace`);
  const watched = () => new Set(stage.read('trace').match(/\w+(?=\?watch=)/g));
  await until(() => watched().size === 5, 30);
  terminal.press('q');
  await terminal.shows(/exited with/);
  return stage.read('trace');
}

test("doctor's Role is enough, and each of its permissions is needed", async ({ stage, expect }) => {
  stage.needs('audit');
  await stage.queue();
  const role = await roleOf(
    stage,
    FEATURES.filter((feature) => !STREAM_FEATURES.includes(feature)),
  );
  const all = permissionsOf(role);
  const names = all.map(({ name }) => name).sort();
  expect(names).toEqual(Object.keys(USES).sort());
  await stage.patch('roles/user', { rules: role.rules });
  await stage.patch('rolebindings/user', { subjects: [{ kind: 'ServiceAccount', name: 'user' }] });
  const tokens = {};
  for (const [index, lacking] of all.entries())
    tokens[lacking.name] = await accountWith(stage, `lacking-${index}`, all.toSpliced(index, 1));
  await createJobs(stage);

  for (const [name, [line, benefit]] of Object.entries(USES)) {
    expect.soft(await outputOf(stage, line, tokens[name]), `without ${name}`).not.toMatch(benefit);
    const whole = await outputOf(stage, line, stage.token);
    expect.soft(whole, `with ${name}`).toMatch(benefit);
    expect.soft(whole).not.toMatch(/may not/);
    const doctor = stage.kjob(['doctor', '-ojson', `--token=${tokens[name]}`]);
    const { permissions } = await jsonOf('doctor', doctor, name === 'get jobs' ? 125 : 0);
    const missing = permissions.filter(
      ({ allowed, feature }) => !allowed && ![...STREAM_FEATURES, ...PARENT_FEATURES].includes(feature),
    );
    expect(missing.map(nameOf)).toEqual([name]);
  }

  await stage.kjob(['delete', 'holder']).expect({ code: 0 });
  const run = `run --image=${IMAGE} --queue=main --cpu=50m --rm --result=/r --result-file=out`.split(' ');
  await stage.kjob([...run, '--', 'sh', '-c', 'echo 1 | tee /r; sleep 1']).expect({ code: 0, stdout: '1\n' });
  const asked = (await stage.requests())
    .filter(({ objectRef }) => objectRef?.namespace)
    .map(({ verb, objectRef: { apiGroup, resource, subresource } }) =>
      nameOf({ verb, group: apiGroup, resource: subresource ? `${resource}/${subresource}` : resource }),
    );
  const optional = PARENT_FEATURES.map((type) => `list ${type}s`);
  expect([...new Set(asked)].filter((name) => !optional.includes(name)).sort()).toEqual(names);
});

test('doctor says what a missing permission costs, as the manual does', async ({ stage }) => {
  await stage.grant([rule('batch', ['jobs'], ['get'])]);
  await stage.kjob(['doctor']).expect({ code: 0, stdout: /get jobs +yes\n[^]*get pods\/log +no +no logs/ });
  await stage.kjob(['doctor', '--with=upload']).expect({ code: 125, stderr: /Add -o yaml/ });
  const { permissions } = await jsonOf('doctor', stage.kjob(['doctor', '-ojson']));
  const page = readFileSync('docs/permissions.md', 'utf8').replaceAll('`', '').replace(/ +/g, ' ').toLowerCase();
  // The page has the rows of the first kind of parent, for all.
  const listed = permissions.filter(({ feature }) => !PARENT_FEATURES.slice(1).includes(feature));
  for (const { cost, feature, ...permission } of listed)
    expect(page).toContain(`| ${nameOf(permission)} | ${cost}. | ${feature ?? '|'}`.toLowerCase());
  const everyday = permissions.flatMap(({ verb, resource, feature }) => (feature ? [] : `${verb} ${resource}`));
  expect(permissionsOf(await roleOf(stage, [])).map(({ name }) => name)).toEqual(everyday);
});
