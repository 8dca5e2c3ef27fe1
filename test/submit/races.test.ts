import { expect } from 'vitest';
import { delayRequest, failWith } from '../support/api-server/faults.ts';
import { SECOND } from '../support/fake-clock.ts';
import { test } from '../support/in-process.ts';
import { shellJob } from '../support/jobs.ts';

const RESOURCES = ['jobs', 'configmaps', 'secrets', 'services'];
const settings = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' }, data: { rate: '1' } };
const input = [settings, shellJob('work', { name: 'train' })].map((one) => JSON.stringify(one)).join('\n---\n');
const RUN = 'run train --image busybox:1.35 --reattach -d';
const isCreateOf = (resource) => (request) =>
  request.verb === 'create' && request.resource === resource && !request.isDryRun;

/** Holds the nth request for these resources from now on, until `release`. */
function holdRequest(server, nth) {
  let count = 0;
  const { promise, resolve: release } = Promise.withResolvers();
  const held = { isHeld: false, release };
  server.intercept(
    ({ resource }) => RESOURCES.includes(resource) && count++ === nth,
    (_, { serve }) => ((held.isHeld = true), promise.then(serve)),
    { times: 1 },
  );
  return held;
}

test.for([
  ['--secret-env', `${RUN} --secret-env A=b`],
  ['--upload', `${RUN} --upload package.json`],
  ['--nodes', `${RUN} --nodes 2`],
  ['a ConfigMap in the manifest', 'run -f - --reattach -d --secret-env A=b'],
  ['a sweep', `${RUN} --secret-env A=b --matrix N=1,2`],
])(
  'two runs with %s share their Jobs at once, wherever one overtakes the other',
  async ([, command], { server, kjob, clock }) => {
    for (let nth = 0; ; nth++) {
      for (const resource of RESOURCES) for (const one of server.store(resource).all()) server.delete(resource, one);
      const held = holdRequest(server, nth);
      const slow = kjob(`${command} -o json`, { input });
      await clock.until(() => held.isHeld || slow.code !== undefined);
      if (!held.isHeld) return expect(nth).toBeGreaterThan(3);
      const fast = await kjob(`${command} -o json`, { input }).expect({ code: 0 });
      held.release();
      await slow.expect({ code: 0 });
      expect(slow.seconds).toBeLessThan(0.5);
      const created = [slow, fast].flatMap((run) => run.events('created')).filter(({ reattached }) => !reattached);
      expect(created.map(({ job }) => job).sort()).toEqual(server.names('jobs').sort());
    }
  },
);

test("a quota that the other run's Job fills does not refuse the same submission", async ({ server, kjob, clock }) => {
  const quota = failWith(403, 'Forbidden', 'jobs.batch "train" is forbidden: exceeded quota: one');
  const afterDelay = (request, rest) => delayRequest(SECOND)(request, { ...rest, serve: () => quota(request, rest) });
  server.intercept('create jobs', afterDelay, { times: 1 });
  const slow = kjob(RUN);
  await clock.until(() => server.writes.length);
  await kjob(RUN).expect({ code: 0 });
  await slow.expect({ code: 0, stderr: /reattached/ });
});

test("a run that loses the name leaves the ConfigMap that the winner's Job uses", async ({ server, kjob, clock }) => {
  server.intercept(isCreateOf('jobs'), delayRequest(SECOND), { times: 1 });
  const slow = kjob('run -f - -d', { input });
  await clock.until(() => server.received(isCreateOf('jobs')).length);
  await kjob('run -f - -d', { input }).expect({ code: 0 });
  await slow.expect({ code: 125, stderr: /same submission. Add --reattach/ });
  expect(slow.stderr).not.toContain('another name');
  expect(server.names('configmaps')).toEqual(['settings']);
});

test('of two runs with --replace-failed, the slow one does not replace the new Job too', async ({
  server,
  jobs,
  kjob,
  clock,
}) => {
  await kjob(RUN).expect({ code: 0 });
  jobs.finish('train', { exitCode: 1 });
  server.intercept('delete jobs', delayRequest(10 * SECOND), { times: 1 });
  const slow = kjob(`${RUN} --replace-failed`);
  await clock.until(() => server.received('delete jobs').length);
  await kjob(`${RUN} --replace-failed`).expect({ code: 0 });
  const { uid } = jobs.finish('train', { exitCode: 1 }).metadata;
  await slow.expect({ code: 0, stderr: /reattached/ });
  expect(server.get('jobs', 'train').metadata.uid).toBe(uid);
});
