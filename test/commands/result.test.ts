import { createHash } from 'node:crypto';
import { expect } from 'vitest';
import { failWith } from '../support/api-server/faults.ts';
import { SECOND } from '../support/fake-clock.ts';
import { test } from '../support/in-process.ts';

const RUN = 'run train --image busybox:1.35 --result /out';

test('the result is in the end event, and result prints it', async ({ jobs, kjob }) => {
  jobs.runEach(SECOND, () => ({ message: 'accuracy 0.93' }));
  const run = await kjob(`${RUN} -o json`).expect({ code: 0 });
  expect(JSON.stringify(run.events('end')[0].result)).toContain('accuracy 0.93');
  await kjob('result train').expect({ code: 0, stdout: 'accuracy 0.93' });
});

test.for([
  ['the Job failed', { exitCode: 1, message: 'half' }],
  ['nothing was written', {}],
  ['the kubelet cut it', { message: 'x'.repeat(4096) }],
])('result prints nothing and fails where %s', async ([, exit], { jobs, kjob }) => {
  await kjob(`${RUN} -d`).expect({ code: 0 });
  jobs.finish('train', exit);
  await kjob('result train').expect({ code: 125, stdout: '' });
});

test("a sidecar's result is read from its log, through a failure", async ({ jobs, kjob, server }) => {
  await kjob(`${RUN} --result-via sidecar -d`).expect({ code: 0 });
  const checksum = createHash('sha256').update('weights').digest('hex');
  server.log('train-0', 'kjob-result').print(`kjob-result 1 begin 7 ${checksum}`, btoa('weights'), 'kjob-result 1 end');
  jobs.finish('train');
  server.intercept('get pods/log', failWith(500), { times: 1 });
  await kjob('result train').expect({ code: 0, stdout: 'weights' });
});

test("a sweep's results come in order, with an entry for each point that has none", async ({ jobs, kjob, server }) => {
  await kjob('run tune --image busybox:1.35 --result /out --matrix N=a,b,c,d -d').expect({ code: 0 });
  jobs.finish('tune-3', { message: 'fourth' });
  jobs.finish('tune-2', { exitCode: 2 });
  server.delete('jobs', server.get('jobs', 'tune-1'));
  jobs.finish('tune-0', { message: 'first' });
  await kjob('result tune').expect({ code: 125 });
  const run = await kjob('result tune --partial -o csv').expect({ code: 0 });
  expect(run.stdout.trimEnd().split('\n').slice(1)).toEqual(
    [/tune-0.*first/, /tune-1/, /tune-2.*failed/, /tune-3.*fourth/].map((row) => expect.stringMatching(row)),
  );
});

test('a second --result is refused, unless it is the same', async ({ kjob }) => {
  await kjob(`${RUN} --result /other -d`).expect({ code: 125, stderr: /--result is given more than once/ });
  await kjob(`${RUN} --result /out -d`).expect({ code: 0 });
});

test('a stale file on a volume is no result', async ({ jobs, kjob, server }) => {
  await kjob(`${RUN} --result-via sidecar -d`).expect({ code: 0 });
  server.log('train-0', 'kjob-result').print('kjob-result 1 missing stale');
  jobs.finish('train');
  await kjob('result train').expect({ code: 125, stdout: '', stderr: /is from an earlier run/ });
});

test.for([
  [200, undefined],
  [404, 1000],
])('where the API group of OpenShift answers %i, --restricted runs as %s', async ([code, user], { kjob, server }) => {
  server.intercept('get', (request, { serve }) =>
    request.path === '/apis/security.openshift.io' && code === 200
      ? { code, body: { kind: 'APIGroup', name: 'security.openshift.io' } }
      : serve(),
  );
  await kjob(`${RUN} --restricted -d`).expect({ code: 0 });
  expect(server.get('jobs', 'train').spec.template.spec.securityContext.runAsUser).toBe(user);
});
