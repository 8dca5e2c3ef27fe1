import { expect } from 'vitest';
import { failWith } from '../support/api-server/faults.ts';
import { SECOND } from '../support/fake-clock.ts';
import { test } from '../support/in-process.ts';
import { shellJob } from '../support/jobs.ts';

const RBAC = 'rbac.authorization.k8s.io/v1';
const list = (...items) => ({ input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }) });
const object = (apiVersion, kind, fields = {}) => ({ apiVersion, kind, metadata: { name: 'it' }, ...fields });
const role = object(RBAC, 'Role', { metadata: { name: 'app:Reader' } });
const binding = object(RBAC, 'RoleBinding', { roleRef: { kind: 'Role', name: 'app:Reader' } });
const cronJob = (spec = {}) => ({
  ...object('batch/v1', 'CronJob', { metadata: { name: 'ledger' } }),
  spec: { jobTemplate: { metadata: { labels: { team: 'ml' } }, spec: shellJob('work').spec }, ...spec },
});

test('-f of a CronJob runs its template once, and creates no CronJob', async ({ jobs, server, kjob }) => {
  jobs.runEach(SECOND);
  await kjob('run -f -', list(cronJob())).expect({ code: 0, stdout: /^ledger-\w{5} began/, stderr: /is not created/ });
  await kjob('run once -f - --reattach', list(cronJob())).expect({ code: 0, stdout: 'once began\n' });
  expect(server.writes).toEqual([expect.stringMatching(/^create jobs ledger-/), 'create jobs once']);
  const { labels, ownerReferences } = server.get('jobs', 'once').metadata;
  expect([labels, ownerReferences]).toEqual([{ team: 'ml' }, undefined]);
});

test("each kind is created at its manifest's version, and Roles before bindings", async ({ server, kjob }) => {
  const manifest = list(
    binding,
    role,
    object('networking.k8s.io/v1', 'NetworkPolicy'),
    object('policy/v1', 'PodDisruptionBudget'),
    object('resource.k8s.io/v1beta2', 'ResourceClaim'),
    object('resource.k8s.io/v1', 'ResourceClaimTemplate'),
    shellJob('work'),
  );
  const noRole = failWith(404, 'NotFound', 'rolebindings.rbac.authorization.k8s.io "app:Reader" not found');
  server.intercept('create rolebindings', (request, next) =>
    server.names('roles').length > 0 ? next.serve() : noRole(request, next),
  );
  await kjob('run first -f - -d', manifest).expect({ code: 0 });
  const created = server.received('create').filter(({ isDryRun, namespace }) => !isDryRun && namespace);
  expect(created.map(({ path }) => path.replace('/namespaces/ml', ''))).toEqual([
    `/apis/${RBAC}/roles`,
    '/apis/networking.k8s.io/v1/networkpolicies',
    '/apis/policy/v1/poddisruptionbudgets',
    '/apis/resource.k8s.io/v1beta2/resourceclaims',
    '/apis/resource.k8s.io/v1/resourceclaimtemplates',
    `/apis/${RBAC}/rolebindings`,
    '/apis/batch/v1/jobs',
  ]);
});

test('an equal object is reused, and a different one refused', async ({ server, kjob }) => {
  const policy = (spec) => object('networking.k8s.io/v1', 'NetworkPolicy', { spec });
  server.put('networkpolicies', policy({ podSelector: {}, policyTypes: ['Ingress'] }));
  await kjob('run -f - -d', list(policy({ ingress: [{}] }), shellJob('work'))).expect({
    code: 125,
    stderr: /spec.ingress/,
  });
  await kjob('run -f - -d', list(policy({}), shellJob('work'))).expect({ code: 0 });
  expect(server.writes).toEqual(['create jobs job']);
});

test('a Role is taken back when its binding is refused', async ({ server, kjob }) => {
  const refuse = failWith(403, 'Forbidden', 'rolebindings "it" is forbidden: user is attempting to grant more');
  server.intercept(
    ({ verb, resource, isDryRun }) => verb === 'create' && resource === 'rolebindings' && !isDryRun,
    refuse,
  );
  await kjob('run -f - -d', list(binding, role, shellJob('work'))).expect({ code: 125, stderr: /attempting to grant/ });
  expect(server.received('delete').map(({ path }) => path)).toEqual([`/apis/${RBAC}/namespaces/ml/roles/app%3AReader`]);
});

test('a version that the server lacks is named', async ({ server, kjob }) => {
  server.intercept('* poddisruptionbudgets', () => (response) => response.writeHead(404).end('404 page not found\n'));
  const manifest = list(object('policy/v1beta1', 'PodDisruptionBudget'), shellJob('work'));
  await kjob('run -f - -d', manifest).expect({ code: 125, stderr: /no poddisruptionbudgets in policy\/v1beta1/ });
  expect(server.writes).toEqual([]);
});

test.for([
  ['Forbid', true],
  ['Replace', true],
  ['Allow', false],
])('--from cronjob/ beside an unfinished run, under %s', async ([concurrencyPolicy, warns], { jobs, server, kjob }) => {
  server.put('cronjobs', cronJob({ concurrencyPolicy }));
  const run = async (name) =>
    (await kjob(`run ${name} --from cronjob/ledger -d --reattach`).expect({ code: 0 })).stderr;
  await run('ended');
  jobs.finish('ended');
  expect(await run('first')).not.toMatch(/concurrencyPolicy/);
  expect(await run('first')).not.toMatch(/concurrencyPolicy/);
  expect(/concurrencyPolicy \w+, and job\/first has not ended/.test(await run('second'))).toBe(warns);
});

test("where Jobs may not be listed, the overlap is known from the CronJob's status", async ({ server, kjob }) => {
  server.put('cronjobs', { ...cronJob({ concurrencyPolicy: 'Forbid' }), status: { active: [{ name: 'ledger-1' }] } });
  server.deny('list jobs');
  await kjob('run --from cronjob/ledger -d').expect({ code: 0, stderr: /job\/ledger-1 has not ended/ });
});

test.for([
  ['--ttl 1h', 'its TTL'],
  ['--annotation helm.sh/hook=pre-upgrade', "Helm's hook delete policy"],
  ['--annotation argocd.argoproj.io/hook-delete-policy=HookSucceeded', 'a sync by Argo CD'],
  ['--label cleanup.kyverno.io/ttl=1h', 'its cleanup.kyverno.io/ttl'],
  ['--from cronjob/ledger', 'the history limit of cronjob/ledger'],
])('--reattach warns that the Job may be removed with %s', async ([flags, remover], { server, kjob }) => {
  server.put('cronjobs', cronJob());
  const line = `run once --image busybox:1.35 --dry-run ${flags}`;
  const warning = `kjob: warning: once ${remover} has removed the Job, --reattach will run it again\n`;
  await kjob(`${line} --reattach`).expect({ code: 0, stderr: warning });
  await kjob(line).expect({ code: 0, stderr: '' });
});
