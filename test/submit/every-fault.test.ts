import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { afterAll, describe, expect } from 'vitest';
import { afterEffect, delayRequest, failWith, hang, reset } from '../support/api-server/faults.ts';
import { withJobDefaults } from '../support/api-server/writes.ts';
import { SECOND } from '../support/fake-clock.ts';
import { test } from '../support/in-process.ts';
import { shellJob } from '../support/jobs.ts';

const RESOURCES = ['jobs', 'configmaps', 'secrets', 'services'];
const SECRET_VALUE = 'hunter2-hunter2';
const COMPANIONS = [
  { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' }, data: { rate: '1' } },
  { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'login' }, stringData: { password: SECRET_VALUE } },
];
const input = [...COMPANIONS, shellJob('work', { name: 'train' })].map((one) => JSON.stringify(one)).join('\n---\n');
const RUN = `run -f - --secret-env TOKEN=${SECRET_VALUE} --quiet --timeout 1m --reconnect-timeout 5s`;
const PROJECT = mkdtempSync(`${tmpdir()}/kjob-code-`);
writeFileSync(`${PROJECT}/train.py`, 'pass');
afterAll(() => rmSync(PROJECT, { recursive: true }));
const SUBMISSIONS = {
  'one Job': { command: `${RUN} --nodes 2 --code ${PROJECT}`, jobCount: 1, ownedPerJob: 3, sharedCount: 0 },
  'a sweep': {
    command: `${RUN} --matrix N=1,2 --reattach --code ${PROJECT}`,
    jobCount: 2,
    ownedPerJob: 1,
    sharedCount: 2,
  },
  'a sweep that replaces a larger one': {
    command: `${RUN} --matrix N=1,2 --replace`,
    jobCount: 2,
    ownedPerJob: 1,
    sharedCount: 0,
    earlier: [0, 1, 2].map((index) => endedPoint(index, 'Complete')),
  },
  'a sweep after a fix': {
    command: `${RUN} --matrix N=1,2 --reattach --replace-failed`,
    jobCount: 2,
    ownedPerJob: 1,
    sharedCount: 0,
    earlier: [0, 1].map((index) => endedPoint(index, 'Failed')),
  },
};

function endedPoint(index, type) {
  const annotations = {
    'kubectl-kjob/point': JSON.stringify({ version: 1, index, size: 3, params: { N: String(index + 1) } }),
    'kubectl-kjob/submission': '{"version":1,"parts":{}}',
  };
  const metadata = {
    name: `train-${index}`,
    uid: `earlier-${index}`,
    labels: { 'kubectl-kjob/sweep': 'train' },
    annotations,
  };
  return withJobDefaults({ ...shellJob('old'), metadata, status: { conditions: [{ type, status: 'True' }] } });
}

const refuse = failWith(422, 'Invalid', 'the policy says no');
const always = (interceptor) => ({ times: Infinity, interceptor: () => interceptor });
const once = (interceptor) => ({ times: 1, interceptor: () => interceptor });
const outage = (server) => (request, rest) => (server.goDown(), hang(request, rest));
const signal = (run, code, next) => (request, rest) => (run.interrupt(code), next(request, rest));

/** What to do to one request, and the exit codes that may follow. */
const FAULTS = {
  'it is refused': { ...always(refuse), codes: [0, 123, 125] },
  'it keeps failing': { ...always(failWith(500)), codes: [0, 123, 125] },
  'it fails once': { ...once(reset), codes: [0] },
  'its reply is lost': { ...once(afterEffect(reset)), codes: [0] },
  'an outage begins before it': { times: 1, interceptor: (_, server) => outage(server), codes: [123, 125] },
  'an outage begins after it': { times: 1, interceptor: (_, server) => afterEffect(outage(server)), codes: [123, 125] },
  'SIGINT comes, and it takes effect a moment later': {
    times: 1,
    interceptor: (run) => signal(run, 130, delayRequest(SECOND)),
    codes: [130],
  },
  'SIGINT comes, and it never takes effect': {
    times: 1,
    interceptor: (run) => signal(run, 130, hang),
    codes: [123, 130],
  },
  'SIGTERM comes after it, and no reply': {
    times: 1,
    interceptor: (run) => afterEffect(signal(run, 143, hang)),
    codes: [143],
  },
  '--timeout passes before it takes effect': { ...once(hang), codes: [0, 123, 124] },
  '--timeout passes after it, with no reply': { ...once(afterEffect(hang)), codes: [0, 123, 124] },
};

const keyOf = ({ verb, resource, name, path, isDryRun }) =>
  `${verb} ${resource || path} ${name}${isDryRun ? ' (dry run)' : ''}`;
const isWrite = ({ verb, resource, isDryRun }) => verb === 'create' && !isDryRun && RESOURCES.includes(resource);

/** Runs the submission again and again on an emptied server, and checks after each run what it has left. */
function trials({ server, jobs, kjob, clock }, { command, jobCount, ownedPerJob, sharedCount, earlier = [] }) {
  const isNew = ({ metadata }) => !metadata.uid.startsWith('earlier-');
  const objects = () => RESOURCES.flatMap((resource) => server.store(resource).all()).filter(isNew);
  const ownedBy = (owner) =>
    objects()
      .filter(({ metadata }) => metadata.ownerReferences?.some(({ uid }) => uid === owner.metadata.uid))
      .flatMap((object) => [object, ...ownedBy(object)]);
  const isWhole = (job) =>
    ownedBy(job).length === ownedPerJob + sharedCount &&
    server.get('configmaps', 'settings') &&
    server.get('secrets', 'login');
  server.store('jobs').listeners.add(({ type, object: { metadata } }) => {
    const canRun = () => server.get('jobs', metadata.name)?.metadata.uid === metadata.uid;
    const finish = () => canRun() && isWhole({ metadata }) && jobs.finish(metadata.name);
    if (type === 'ADDED') clock.setTimer(20 * SECOND, finish);
  });

  async function attempt(title, codes, setUp = () => []) {
    for (const resource of RESOURCES) for (const one of server.store(resource).all()) server.delete(resource, one);
    for (const job of earlier) server.put('jobs', job);
    server.requests.length = 0;
    const run = kjob(command, { input });
    const undo = setUp(run);
    await clock.until(() => run.code !== undefined);
    // A request that the client has given up on can still take effect.
    await clock.advance(2 * SECOND);
    for (const step of undo) step();
    server.comeBack();

    const left = objects().map(({ kind, metadata }) => `${kind.toLowerCase()}/${metadata.name}`);
    const context = `${title}: exit ${run.code}, left [${left}], stderr:\n${run.stderr}`;
    const jobsLeft = server.store('jobs').all().filter(isNew);
    if (run.code === 0) expect(server.names('jobs'), context).toHaveLength(jobCount);
    expect(codes, context).toContain(run.code);
    expect(run.stderr, context).not.toContain(SECRET_VALUE);
    if (run.code === 125) expect(left, context).toEqual([]);
    if (run.code === 123 || run.code === 125) expect(run.stderr, context).not.toBe('');
    const goWithJobs = jobsLeft.flatMap(ownedBy);
    const isKept = (object) => object.kind !== 'Job' && !goWithJobs.includes(object);
    expect(
      objects()
        .filter(isKept)
        .map(({ metadata }) => metadata.name)
        .join(),
      context,
    ).not.toContain('kjob-code');
    const isSubmitted = jobsLeft.length === jobCount && jobsLeft.every(isWhole);
    if (run.code === 0) expect(isSubmitted, context).toBe(true);
    else if (isSubmitted) expect(run.stderr, context).toContain('train');
    else {
      // What a Job owns is deleted with it, so the Job's name stands for that too.
      const unowned = objects().filter(({ metadata }) => !metadata.ownerReferences);
      for (const { kind, metadata } of unowned) {
        expect(run.stderr, context).toContain(`${kind.toLowerCase()}/${metadata.name}`);
      }
    }
    return run;
  }

  /** The requests of a run with no fault, up to its last write. */
  async function record() {
    await attempt('no fault', [0]);
    const requests = server.requests.slice(
      0,
      server.requests.findLastIndex((one) => isWrite(one) || one.verb === 'patch') + 1,
    );
    expect(requests.filter(isWrite)).toHaveLength(COMPANIONS.length + jobCount * (1 + ownedPerJob) + sharedCount);
    return requests;
  }
  return { attempt, record };
}

/** Every combination takes minutes, so `npm test` takes a share, which starts elsewhere for each fault. */
const STRIDE = process.env.KJOB_TEST_EVERY_FAULT ? 1 : 5;
const shareOf = (items, offset) => [...items].filter((_, index) => (index + offset) % STRIDE === 0);

const matching = (key) => (request) => keyOf(request) === key;

describe.for(Object.entries(SUBMISSIONS))('%s', { timeout: 180_000 }, ([, submission]) => {
  test.for(Object.entries(FAULTS))(
    'at each request, what is left is named where %s',
    async ([title, { interceptor, times, codes }], { server, jobs, kjob, clock }) => {
      const { attempt, record } = trials({ server, jobs, kjob, clock }, submission);
      for (const key of shareOf(new Set((await record()).map(keyOf)), Object.keys(FAULTS).indexOf(title))) {
        await attempt(key, codes, (run) => [server.intercept(matching(key), interceptor(run, server), { times })]);
      }
    },
  );

  test('with each permission missing, what is left is named', async ({ server, jobs, kjob, clock }) => {
    const { attempt, record } = trials({ server, jobs, kjob, clock }, submission);
    const requests = await record();
    const used = requests.filter(({ resource }) => resource).map(({ verb, resource }) => `${verb} ${resource}`);
    for (const permission of new Set(used)) await attempt(permission, [0, 125], () => [server.deny(permission)]);
  });

  test.for([
    ['refused', refuse, 'delete', [123, 125]],
    ['refused', refuse, 'get', [123, 125]],
    ['unanswered', afterEffect(reset), 'get', [0, 123, 125]],
  ])(
    'where a create is %s (%#), what cannot be taken back for lack of a permission is named',
    async ([, fault, verb, codes], { server, jobs, kjob, clock }) => {
      const { attempt, record } = trials({ server, jobs, kjob, clock }, submission);
      const keys = (await record()).filter(isWrite).map(keyOf);
      const pairs = keys.flatMap((key) => RESOURCES.map((resource) => [key, resource]));
      for (const [key, resource] of shareOf(pairs, 0)) {
        await attempt(`${key}, may not ${verb} ${resource}`, codes, () => [
          server.deny(`${verb} ${resource}`),
          server.intercept(matching(key), fault, { times: 1 }),
        ]);
      }
    },
  );
});
