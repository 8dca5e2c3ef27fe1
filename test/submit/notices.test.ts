import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { failWith } from '../support/api-server/faults.ts';
import { SECOND } from '../support/fake-clock.ts';
import { test } from '../support/in-process.ts';

const RUN = 'run train --image busybox:1.35';

test.for([
  ['--gpu 1', ['main'], true],
  ['--limit amd.com/gpu=1 --matrix N=1,2', ['main'], true],
  ['--gpu 1 --queue main', ['main'], false],
  ['--gpu 1', ['main', 'default'], false],
  ['--gpu 1', [], false],
])('"%s" beside the queues %j is said to run outside them: %s', async ([flags, queues, isSaid], { kjob, jobs }) => {
  for (const queue of queues) jobs.addQueue(queue);
  const { stderr } = await kjob(`${RUN} -d ${flags}`).expect({ code: 0 });
  expect(stderr.match(/runs outside the queues of namespace ml \(main\)/g)?.length).toBe(isSaid ? 1 : undefined);
});

test('a Job without GPUs asks for no queues, and one with them does not need to', async ({ kjob, jobs, server }) => {
  jobs.addQueue();
  await kjob(`${RUN} -d --gpu 0 --cpu 1`).expect({ code: 0 });
  expect(server.received('list localqueues')).toEqual([]);
  server.deny('list localqueues');
  expect((await kjob('run --image busybox:1.35 -d --gpu 1').expect({ code: 0 })).stderr).not.toMatch(/queue/);
});

test('Ctrl-C on run offers a command that prints the logs and gives the exit code', async ({ kjob, jobs, clock }) => {
  jobs.runEach(10 * SECOND, () => ({ exitCode: 7 }));
  const run = kjob(RUN);
  await clock.advance(2 * SECOND);
  run.interrupt();
  const [offered] = /(?<=kubectl kjob ).*/.exec((await run.expect({ code: 130 })).stderr);
  await kjob(offered).expect({ code: 7, stdout: 'train began\n' });
});

test.for([
  ['--replace', /not submitted\. To continue, repeat the run with --reattach instead of --replace\.\n/],
  ['--rm', /not submitted\.\n/],
])('Ctrl-C on a sweep with %s suggests nothing that would be refused', async ([flag, stderr], { kjob, clock }) => {
  const run = kjob(`${RUN} --matrix N=1,2 --max-active 1 ${flag}`);
  await clock.advance(2 * SECOND);
  run.interrupt();
  await run.expect({ code: 130, stderr });
});

test('a Job that was left incomplete under --rm is not said to take --reattach', async ({ kjob, server }) => {
  server.deny('delete jobs');
  server.intercept(
    ({ verb, resource, isDryRun }) => verb === 'create' && resource === 'secrets' && !isDryRun,
    failWith(422),
  );
  await kjob(`${RUN} --secret-env A=1 --rm`).expect({ code: 123, stderr: /\. Delete it: kubectl kjob delete train/ });
});

test('suggested commands name the same kubeconfig, once', async ({ kjob, jobs, sandbox }) => {
  const flag = `--kubeconfig ${sandbox.write('other', readFileSync(sandbox.env.KUBECONFIG, 'utf8'))}`;
  jobs.add('train');
  const taken = await kjob(`${RUN} ${flag}`).expect({ code: 125 });
  expect(taken.stderr).toContain(`kubectl kjob delete train -n ml ${flag}\n`);
  const gaveUp = await kjob(`wait train --timeout 1s ${flag}`).expect({ code: 124 });
  expect(gaveUp.stderr).toContain(`kubectl kjob wait train -n ml ${flag}\n`);
  expect((await kjob(`status train ${flag}`).expect({ code: 0 })).stdout).toContain(`train -n ml ${flag}\n`);
});
