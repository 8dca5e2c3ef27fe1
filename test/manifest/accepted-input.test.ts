import { expect, test } from 'vitest';
import { differences } from '../../src/manifest/submission.ts';
import { aJob, planned } from './planning.ts';

test.each(['Logging:Level', '1A', '.hidden', 'a b', 'A'.repeat(300)])(
  'the server judges the variable %s',
  async (name) => {
    expect((await planned(['--image=i', `--env=${name}=a`])).env[name]).toBe('a');
  },
);

test('an env file takes such names too', async () => {
  expect((await planned('--image=i --env-file=-', { stdin: 'Logging:Level=a' })).env['Logging:Level']).toBe('a');
});

test('the domain of an annotation may have capitals', async () => {
  const { job } = await planned('--image=i --annotation=Example.com/Team=a');
  expect(job.metadata.annotations['Example.com/Team']).toBe('a');
});

test("Slurm's -c 4 still names the container, with a warning", async () => {
  const { container, notices } = await planned('--image=i -c 4');
  expect([container.name, notices]).toEqual(['4', ['warning: -c names the container "4"; for CPUs, use --cpu=4']]);
});

test('the server judges whether a Service may start with a digit', async () => {
  expect((await planned('7b --image=i --nodes=2')).owned).toMatchObject([{ metadata: { name: '7b' } }]);
});

test.each([
  ['--nodes=2', { hostNetwork: true }, 'ClusterFirstWithHostNet'],
  ['--nodes=2', { hostNetwork: true, dnsPolicy: 'ClusterFirst' }, 'ClusterFirstWithHostNet'],
  ['--nodes=2', { hostNetwork: true, dnsPolicy: 'None' }, 'None'],
  ['--nodes=2', {}, undefined],
  ['--array=2', { hostNetwork: true }, undefined],
])('%s with %j has the DNS policy %s', async (line, pod, dnsPolicy) => {
  expect((await planned(line, { manifest: aJob({ pod }) })).pod.dnsPolicy).toBe(dnsPolicy);
});

test("--reattach finds the first release's Job of ranks on the host's network", async () => {
  const overrides = '--overrides={"spec":{"template":{"spec":{"hostNetwork":true}}}}';
  const { job, pod } = await planned('ranks --nodes=2 ' + overrides, { manifest: aJob() });
  const mark =
    '{"version":1,"parts":{"image":"7d4ce5421bfc70fa","command":"654d5d9bebb015b9","env":"e5657f5a0d7a49c5","resources":"1d8fc6ceb1f94c63","volumes":"ef27c30d04f216d5","uploads":"74234e98afe7498f","placement":"fe44a8cccd89edae","number of pods":"1513f8956ac5faa5","retries":"b6796d9a02776b29","other settings":"26d20165f93c1780"}}';
  expect(pod.dnsPolicy).toBe('ClusterFirstWithHostNet');
  expect(differences(job, { metadata: { annotations: { 'kubectl-kjob/submission': mark } } })).toEqual([]);
});
