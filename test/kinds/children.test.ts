import { describe, expect } from 'vitest';
import { ownerReference } from '../support/api-server/job-controller.ts';
import { SECOND } from '../support/fake-clock.ts';
import { test } from '../support/in-process.ts';
import { conforming } from '../support/schema.ts';

/** Makes an AppWrapper, a kind that kjob does not know, the object's controller. */
function wrap(server, resource, object) {
  server.serve('appwrappers');
  const wrapper = server.put('appwrappers', { metadata: { name: 'app' } });
  server.patch(resource, object, { metadata: { ownerReferences: [ownerReference(wrapper)] } });
  return wrapper;
}

/** The Job `train`, whose only Workload is its AppWrapper's. */
function addWrappedJob(server, jobs) {
  const job = jobs.add('train');
  const wrapper = wrap(server, 'jobs', job);
  const labels = { 'kueue.x-k8s.io/job-uid': wrapper.metadata.uid };
  server.patch('workloads', jobs.enqueue('train'), {
    metadata: { labels, ownerReferences: [ownerReference(wrapper)] },
  });
  server.patch('jobs', job, { metadata: { labels: null } });
}

describe("a child takes its queue state from its topmost owner's Workload", () => {
  test.for(['status set-worker-0', 'list'])('in %s', async (command, { kjob, server, jobSets }) => {
    const wrapper = wrap(server, 'jobsets', jobSets.add('set', {}, { worker: {} }));
    jobSets.enqueue('set', wrapper);
    const { json } = await kjob(`${command} -o json`).expect({ code: 0 });
    expect(json.items?.[0] ?? json).toMatchObject({
      state: 'queued',
      owner: { kind: 'JobSet', name: 'set' },
      queue: { name: 'main', position: 1 },
    });
  });

  test('with no permission to read that owner', async ({ kjob, server, jobs }) => {
    addWrappedJob(server, jobs);
    server.deny('* appwrappers');
    await kjob('status train').expect({ code: 0, stdout: /Owner: +appwrapper\/app\n.*State: +queued/s, stderr: '' });
  });

  test('as it changes', async ({ kjob, server, clock, jobSets }) => {
    jobSets.add();
    const workload = jobSets.enqueue();
    const run = kjob('wait set-worker-0');
    await clock.until(() => run.stderr.includes('queued in main'));
    server.patch('workloads', workload, { spec: { active: false } });
    await clock.until(() => run.stderr.includes('Resume it with: kubectl kjob resume jobset/set -n ml'));
  });

  test('unless it has a Workload of its own', async ({ kjob, server, jobs }) => {
    wrap(server, 'jobs', jobs.add('train'));
    jobs.enqueue('train');
    await kjob('status train').expect({ code: 0, stdout: /State: +queued/ });
    expect(server.received('* appwrappers')).toEqual([]);
    await kjob('suspend train').expect({ code: 0 });
    expect(server.writes).toEqual(['patch workloads job-train']);
  });
});

describe('changing a child points to its parent', () => {
  test.for(['suspend', 'resume', 'delete'])('%s', async (verb, { kjob, server, jobSets }) => {
    jobSets.add();
    await kjob(`${verb} set-worker-0`).expect({
      code: 125,
      stderr: new RegExp(`kubectl kjob ${verb} jobset/set -n ml`),
    });
    expect(server.writes).toEqual([]);
  });

  test('of a kind that kjob does not know, through its Workload', async ({ kjob, server, jobs }) => {
    addWrappedJob(server, jobs);
    await kjob('resume train').expect({
      code: 125,
      stderr: /queues it with appwrapper\/app.*kubectl patch workload job-train/s,
    });
    expect(server.writes).toEqual([]);
    await kjob('delete train').expect({ code: 0, stderr: /belongs to appwrapper\/app, which is not deleted/ });
  });

  test('and a filter skips the Job until its parent has ended', async ({ kjob, server, jobs, jobSets }) => {
    jobSets.add();
    jobs.finish('set-leader-0');
    await kjob('delete --state succeeded --yes').expect({
      code: 0,
      stdout: '',
      stderr: /skipping 1 Job that jobset\/set would create again/,
    });
    jobSets.end();
    await kjob('delete --state succeeded --yes').expect({ code: 0 });
    expect(server.writes).toEqual(['delete jobs set-leader-0']);
  });

  test("but a CronJob's Job is changed like any other", async ({ kjob, server, jobs }) => {
    const cronJob = server.put('cronjobs', { metadata: { name: 'nightly' } });
    server.patch('jobs', jobs.add('nightly-1'), { metadata: { ownerReferences: [ownerReference(cronJob)] } });
    for (const verb of ['suspend', 'resume', 'delete']) await kjob(`${verb} nightly-1`).expect({ code: 0, stderr: '' });
    expect(server.received('* cronjobs')).toEqual([]);
  });
});

test('a parent is suspended through its Workload where it has one', async ({ kjob, server, clock, jobSets }) => {
  jobSets.add();
  await kjob('suspend set').expect({ code: 0, stdout: 'jobset.jobset.x-k8s.io/set suspended\n' });
  expect(server.get('jobsets', 'set').spec.suspend).toBe(true);
  jobSets.enqueue();
  await clock.advance(SECOND);
  const { stdout } = await kjob('suspend jobset/set -o json').expect({ code: 0 });
  expect(conforming('changes', stdout).items).toMatchObject([{ kind: 'JobSet', outcome: 'suspended' }]);
  await kjob('resume set').expect({ code: 0 });
  await kjob('delete set set-worker-0 --wait').expect({ code: 0, stdout: 'jobset.jobset.x-k8s.io/set deleted\n' });
  expect(server.writes).toEqual([
    'patch jobsets set',
    'patch workloads jobset-set',
    'patch workloads jobset-set',
    'delete jobsets set',
  ]);
});
