import { randomBytes } from 'node:crypto';
import { expect } from 'vitest';
import { Project } from '../code/project.ts';
import { delayRequest, failWith, precededBy } from '../support/api-server/faults.ts';
import { SECOND } from '../support/fake-clock.ts';
import { test as inProcessTest } from '../support/in-process.ts';

/** `run` starts a command line that sends two chunks. */
const test = inProcessTest.extend({
  project: ({ sandbox }, use) => use(new Project(sandbox).write({ 'a.py': 'pass', weights: randomBytes(1_200_000) })),
  run: ({ kjob, project }, use) => use((flags) => kjob(`run job --image=x --code=${project.dir} ${flags}`)),
});

const isChunk = ({ name }) => /-kjob-code-\w+-\d$/.test(name);
const chunkWrites = (server) => server.writes.filter((name) => isChunk({ name }));
const chunksOf = (job) =>
  job.spec.template.spec.volumes.at(-1).projected.sources.map(({ configMap }) => configMap.name);
const hasCode = (server, name) => chunksOf(server.get('jobs', name)).every((one) => server.get('configmaps', one));

test('the code is sent once, needs no permission but create, and goes with its Job', async ({ run, server }) => {
  server.deny('get,patch configmaps');
  await run('-d').expect({ code: 0, stderr: 'kjob: created job/job in ml\n' });
  expect(server.received('create configmaps').filter(({ body }) => body.binaryData)).toHaveLength(2);
  server.delete('jobs', server.get('jobs', 'job'));
  expect(server.names('configmaps')).toEqual([]);
});

test('a slow upload reports its progress', async ({ run, server }) => {
  server.intercept((request) => isChunk(request) && !request.isDryRun, delayRequest(12 * SECOND));
  await run('-d').expect({
    code: 0,
    stderr: /^kjob: uploading the code: 0 B of 1.1 MiB\n.*: 1 MiB of 1.1 MiB\n.*created/,
  });
});

test('--dry-run lists the files, and prints the chunks only with -o', async ({ run, server }) => {
  const listing = /^--code would send 2 files:\n {2}a.py\n {2}weights\n(\S+ would be created .*\n){4}$/;
  await run('--dry-run=client --matrix=N=1,2').expect({ code: 0, stdout: listing });
  await run('--dry-run=server --matrix=N=1,2').expect({ code: 0, stdout: listing });
  const { json } = await run('--dry-run=client -ojson').expect({ code: 0 });
  expect(json.items.map(({ kind }) => kind)).toEqual(['Job', 'ConfigMap', 'ConfigMap']);
  expect(server.writes).toEqual([]);
});

test("the run's own output files are not part of its code", async ({ run, project }) => {
  project.write(['logs/job/pod/main.0.log', 'logs.py', 'ends.json']);
  const outputs = `--log-dir=${project.dir}/logs --summary-file=${project.dir}/ends.json`;
  await run(`--dry-run=client ${outputs}`).expect({
    code: 0,
    stdout: /3 files:\n {2}a.py\n {2}logs.py\n {2}weights\n/,
  });
  await run(`--dry-run=client --log-dir=${project.dir}`).expect({ code: 0, stdout: /5 files/ });
});

test('status shows the commit', async ({ run, kjob, project }) => {
  const id = project.commit().write({ 'a.py': 'edited' }).shell('git rev-parse HEAD').trim();
  await run('-d').expect({ code: 0 });
  await kjob('status job').expect({ code: 0, stdout: new RegExp(`Commit: +${id}, with local changes\n`) });
  expect((await kjob('status job -ojson').expect({ code: 0 })).stdout).toContain(`"id": "${id}"`);
});

test.for(['', ' --matrix=N=1'])(
  '--reattach completes an upload that was cut short%s',
  async (flags, { run, server }) => {
    const undo = [
      server.deny('delete jobs'),
      server.intercept(
        ({ name, verb }) => verb === 'create' && /\w{10}-1$/.test(name) && server.names('jobs').length > 0,
        failWith(422),
      ),
    ];
    await run(`-d${flags}`).expect({ code: 123, stderr: /--reattach/ });
    const [name] = server.names('jobs');
    expect(hasCode(server, name)).toBe(false);
    for (const step of undo) step();
    await run(`-d --reattach${flags}`).expect({ code: 0 });
    expect(hasCode(server, name)).toBe(true);
  },
);

test('a sweep writes its code once, and keeps it until its last point is deleted', async ({ run, server }) => {
  await run('-d --matrix=N=1,2,3').expect({ code: 0 });
  expect(chunkWrites(server)).toHaveLength(2);
  for (const name of ['job-0', 'job-2', 'job-1']) {
    expect(hasCode(server, name)).toBe(true);
    server.delete('jobs', server.get('jobs', name));
  }
  expect(server.names('configmaps')).toEqual([]);
});

test('no ConfigMap of a large sweep has more than 250 owners', async ({ run, server }) => {
  await run(`-d --matrix=N=${Array.from({ length: 252 }, (_, index) => index)}`).expect({ code: 0 });
  const owners = server
    .store('configmaps')
    .all()
    .map(({ metadata }) => metadata.ownerReferences.length);
  expect(owners).toEqual([250, 2, 2, 2]);
}, 180_000);

test('without patch, a sweep is refused before any point exists', async ({ run, server }) => {
  server.deny('patch configmaps');
  await run('--matrix=N=1,2').expect({ code: 125, stderr: /may not patch configmaps/ });
  expect(server.writes).toEqual([]);
});

test('with --max-active and --rm, each point has the code though those before it are gone', async ({
  run,
  jobs,
  server,
}) => {
  jobs.runEach(SECOND, (name) => ({ exitCode: hasCode(server, name) ? 0 : 9 }));
  await run('--matrix=N=1,2,3 --max-active=1 --rm').expect({ code: 0 });
  expect([server.names('jobs'), server.names('configmaps')]).toEqual([[], []]);
});

test('a point gets the code again if the garbage collector deletes it just after the point became an owner', async ({
  run,
  server,
  clock,
}) => {
  const collectLate = ({ name }) => {
    server.remove('jobs', server.get('jobs', 'job-0'));
    clock.setTimer(SECOND, () => server.delete('configmaps', server.get('configmaps', name)));
  };
  server.intercept(({ verb, isDryRun }) => verb === 'patch' && !isDryRun, precededBy(collectLate), { times: 1 });
  await run('-d --matrix=N=1,2').expect({ code: 0 });
  await clock.advance(2 * SECOND);
  expect(hasCode(server, 'job-1')).toBe(true);
});
