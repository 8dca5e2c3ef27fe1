import { describe, expect } from 'vitest';
import { failWith } from '../support/api-server/faults.ts';
import { SECOND } from '../support/fake-clock.ts';
import { test } from '../support/in-process.ts';

const JOB = 'run tune --image busybox:1.35';
const sweep = (values) => `${JOB} --matrix N=${values}`;
const FIX = '--reattach --replace-failed -e FIXED=1';
const uids = (server) =>
  server
    .store('jobs')
    .all()
    .map(({ metadata }) => metadata.uid);

/** Submits it, and ends its Jobs with these codes. A null leaves that one running. */
async function earlier({ kjob, jobs, server }, line, ...exitCodes) {
  await kjob(`${line} -d`).expect({ code: 0 });
  for (const [index, name] of server.names('jobs').entries()) {
    const exitCode = index < exitCodes.length ? exitCodes[index] : 0;
    if (exitCode === null) jobs.start(name);
    else jobs.finish(name, { exitCode, message: `old ${name}` });
  }
  server.requests.length = 0;
  return uids(server);
}

describe('--replace', () => {
  test.for([
    ['nothing', undefined, JOB, ['tune']],
    ['a Job by a Job', `${JOB} --secret-env A=1`, `${JOB} --secret-env A=2`, ['tune']],
    ['a Job by a sweep', JOB, sweep('a,b'), ['tune-0', 'tune-1']],
    ['a sweep by a Job', sweep('a,b'), JOB, ['tune']],
    ['a sweep by a smaller one', sweep('a,b,c'), sweep('c'), ['tune-0']],
    ['a Job by its own copy', `${JOB} --secret-env A=1`, 'run tune --from job/tune', ['tune']],
  ])('replaces %s', async ([, first, second, names], { kjob, jobs, server }) => {
    const before = first ? await earlier({ kjob, jobs, server }, first, 1) : [];
    await kjob(`${second} --replace --dry-run=server`).expect({ code: 0, stdout: /would be created/ });
    expect(server.writes).toEqual([]);
    jobs.runEach(SECOND);
    const run = await kjob(`${second} --replace`).expect({ code: 0, stdout: /began/ });
    expect(run.stderr.includes('replacing')).toBe(first !== undefined);
    expect(server.names('jobs')).toEqual(names);
    expect(uids(server).filter((uid) => before.includes(uid))).toEqual([]);
  });

  test.for([
    ['a Job has not finished', JOB, [null], () => {}, /job\/tune has not finished/],
    ['one point has not finished', sweep('a,b,c'), [0, 1, null], () => {}, /job\/tune-2 has not finished/],
    [
      'a later point would be refused',
      JOB,
      [],
      ({ server }) => server.intercept('create jobs tune-1', failWith(422, 'Invalid', 'no')),
      /no/,
    ],
    ['its Secret would be refused', JOB, [], ({ server }) => server.deny('create secrets'), /may not create secrets/],
    ['another Job has the name of a point', JOB, [], ({ jobs }) => jobs.add('tune-1'), /job\/tune-1 already exists/],
  ])('deletes nothing where %s', async ([, first, exitCodes, setUp, stderr], { kjob, jobs, server }) => {
    await earlier({ kjob, jobs, server }, first, ...exitCodes);
    setUp({ server, jobs });
    await kjob(`${sweep('a,b')} --secret-env A=1 --replace`).expect({ code: 125, stderr });
    expect(server.writes).toEqual([]);
  });

  test('takes a Job that Kueue gave up on for finished, and one that is queued for unfinished', async ({
    kjob,
    jobs,
    server,
  }) => {
    jobs.add('tune');
    const workload = jobs.enqueue('tune');
    await kjob(`${JOB} --replace -d`).expect({ code: 125, stderr: /has not finished/ });
    const reason = 'DeactivatedDueToMaximumExecutionTimeExceeded';
    const conditions = [{ type: 'Evicted', status: 'True', reason, message: 'exceeding the maximum execution time' }];
    server.patch('workloads', workload, { spec: { active: false }, status: { conditions } });
    await kjob(`${JOB} -d`).expect({ code: 125, stderr: /Add --replace / });
    await kjob(`${JOB} --replace -d`).expect({ code: 0 });
    expect(server.writes.slice(-2)).toEqual(['delete jobs tune', 'create jobs tune']);
  });

  test('says what it waits for, also in the error of --timeout', async ({ kjob, jobs, server }) => {
    await earlier({ kjob, jobs, server }, JOB);
    server.patch('pods', jobs.pod('tune'), { metadata: { finalizers: ['example.com/slow'] } });
    await kjob(`${JOB} --replace -q --timeout 30s`).expect({
      code: 124,
      stderr: /held by pod\/tune-0 \(finalizer example/,
    });
    expect(server.writes).toEqual(['delete jobs tune']);
  });

  test.for([
    [`${JOB} --reattach`, /--replace cannot go with --reattach/],
    [`${JOB} --reattach --replace-failed`, /--replace cannot go with --replace-failed/],
    ['run --image busybox:1.35', /--replace needs a name/],
  ])('is refused in "%s"', async ([line, stderr], { kjob }) => {
    await kjob(`${line} --replace`).expect({ code: 125, stderr });
  });
});

describe('--replace-failed after a fix', () => {
  test('runs the failed points again, and keeps one table', async ({ kjob, jobs, server }) => {
    await earlier({ kjob, jobs, server }, `${sweep('a,b,c')} --result /out/r`, 0, 1, 0);
    jobs.runEach(SECOND, (name) => ({ message: `new ${name}` }));
    const line = `${sweep('a,B,c,d')} --result /out/r ${FIX}`;
    await kjob(`${line} --dry-run=server`).expect({
      code: 0,
      stderr: /tune-0 exists, and would be followed\n.*tune-1 exists, and would be replaced/,
    });
    const { stderr } = await kjob(line).expect({ code: 0 });
    expect(stderr).toContain(
      'keeping job/tune-0 and job/tune-2, which succeeded with other settings; what differs: env',
    );
    expect(stderr).toMatch(
      /tune-0 +N=a .* old tune-0\ntune-1 +N=B .* new tune-1\ntune-2 +N=c .* old tune-2\ntune-3 +N=d /,
    );
    expect(server.writes).toEqual(['delete jobs tune-1', 'create jobs tune-1', 'create jobs tune-3']);
    const { items } = (await kjob('result tune').expect({ code: 0 })).json;
    expect(items.map(({ params, result }) => `${params.N} ${result}`)).toEqual([
      'a old tune-0',
      'B new tune-1',
      'c old tune-2',
      'd new tune-3',
    ]);
    expect((await kjob('status tune -o json').expect({ code: 0 })).json).toMatchObject({ state: 'succeeded', size: 4 });
  });

  test.for([
    ['a point that differs still runs', [1, null], 'a,b', /job\/tune-1 has not finished, but is not the same/],
    ['a point that succeeded has other parameters', [1, 0], 'b,a', /job\/tune-1 succeeded, .* parameters/],
    ['a point that succeeded has moved up', [1, 0], 'b', /job\/tune-1 has moved up/],
  ])('changes nothing where %s', async ([, exitCodes, values, stderr], { kjob, jobs, server }) => {
    await earlier({ kjob, jobs, server }, sweep('a,b'), ...exitCodes);
    await kjob(`${sweep(values)} ${FIX}`).expect({ code: 125, stderr });
    expect(server.writes).toEqual([]);
  });

  test('replaces a single Job that failed, and not one that succeeded', async ({ kjob, jobs, server }) => {
    await earlier({ kjob, jobs, server }, JOB, 1);
    jobs.runEach(SECOND);
    await kjob(`${JOB} ${FIX}`).expect({ code: 0 });
    await kjob(`${JOB} ${FIX} --cpu 2`).expect({
      code: 125,
      stderr: /Use --replace instead of --reattach --replace-failed/,
    });
    expect(server.writes).toEqual(['delete jobs tune', 'create jobs tune']);
  });

  test('leaves a failed Job that kjob did not submit', async ({ kjob, jobs, server }) => {
    jobs.add('tune');
    jobs.finish('tune', { exitCode: 1 });
    await kjob(`${JOB} ${FIX}`).expect({ code: 125, stderr: /kjob did not submit it/ });
    expect(server.writes).toEqual([]);
  });
});

test.for([
  [JOB, [null], JOB, ['--reattach']],
  [JOB, [null], `${JOB} --rm`, []],
  [JOB, [0], JOB, ['--reattach', '--replace']],
  [JOB, [0], `${JOB} --rm-on failed`, ['--replace']],
  [JOB, [1], `${JOB} --cpu 2`, ['--replace']],
  [JOB, [1], `${JOB} --cpu 2 --reattach`, ['--replace-failed', '--replace']],
  [JOB, [0], sweep('a'), ['--replace']],
  [sweep('a,b'), [0, 1], JOB, ['--replace']],
  [sweep('a,b'), [0, null], `${sweep('a,b')} --rm`, []],
  [sweep('a,b'), [0, 1], `${sweep('a,b')} --cpu 2`, ['--reattach --replace-failed', '--replace']],
])('after "%s" ended %j, "%s" suggests %j', async ([first, exitCodes, second, expected], { kjob, jobs, server }) => {
  await earlier({ kjob, jobs, server }, first, ...exitCodes);
  const { stderr } = await kjob(second).expect({ code: 125 });
  const suggestions = [...stderr.matchAll(/(?:add|use) (--\S+(?: --\S+)?)(?: instead of (--\S+))?/gi)];
  expect(suggestions.map(([, flags]) => flags)).toEqual(expected);
  for (const [, flags, dropped] of suggestions) {
    const line = dropped ? second.replace(` ${dropped}`, '') : second;
    await kjob(`${line} ${flags} --dry-run=server`).expect({ code: 0 });
  }
});
