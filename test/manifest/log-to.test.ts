import { expect, test } from 'vitest';
import { differences } from '../../src/manifest/submission.ts';
import { withoutLogWrapper } from '../../src/objects/claim-log.ts';
import { aJob, asCreated, partsOf, plan, planned, refusal } from './planning.ts';

const wrapperArgs = ({ command }) => command.slice(4, command.indexOf('--'));

test('the program runs under the wrapper, with the claim mounted', async () => {
  const { job, pod, container } = await planned('train --image=x --log-to=pvc/data:/a//b/ -- python -- $(x)');
  expect(job.metadata.annotations['kubectl-kjob/log-to']).toBe(
    '{"version":1,"claim":"data","dir":"a/b","container":"main"}',
  );
  expect(wrapperArgs(container)).toEqual([
    '/kjob-log-claim/a/b/train',
    '/kjob-log-pipes',
    '"container":"main"',
    'pvc/data:a/b',
  ]);
  expect(withoutLogWrapper(container.command)).toEqual(['python', '--', '$$(x)']);
  expect(pod.volumes).toEqual([
    { name: 'kjob-log-claim', persistentVolumeClaim: { claimName: 'data' } },
    { name: 'kjob-log-pipes', emptyDir: { medium: 'Memory' } },
  ]);
});

test('a claim that is already mounted is one volume', async () => {
  const { pod, container } = await planned('--image=x --mount=pvc/data:/data:ro --log-to=pvc/data -- true');
  expect(pod.volumes.filter((volume) => volume.persistentVolumeClaim)).toHaveLength(1);
  expect(container.volumeMounts).toContainEqual({ name: 'kjob-mount-0', mountPath: '/kjob-log-claim' });
});

test("a manifest's command and arguments are kept", async () => {
  const manifest = aJob({ container: { command: ['run', '$(A)'], args: ['b'] } });
  const { container } = await planned('--log-to=pvc/data', { manifest });
  expect([withoutLogWrapper(container.command), container.args]).toEqual([['run', '$(A)'], ['b']]);
});

test('each point of a sweep has its own folder and command', async () => {
  const { jobs } = await plan('tune --image=x --matrix=LR=1,2 --log-to=pvc/data -- train {{LR}}');
  const { container } = partsOf(jobs[1]);
  expect(wrapperArgs(container).slice(0, 3)).toEqual([
    '/kjob-log-claim/tune-1',
    '/kjob-log-pipes',
    '"container":"main","sweep":"tune","point":1',
  ]);
  expect(withoutLogWrapper(container.command)).toEqual(['train', '2']);
  expect(partsOf(jobs[0]).pod.volumes).toHaveLength(2);
});

test('a copy is wrapped once, under its own name, and is the same submission', async () => {
  const [original] = (await plan('old --image=x --log-to=pvc/data --result=/out -- one')).jobs;
  const objects = asCreated(original);
  const copy = await planned('new --from=job/old', { objects });
  const fresh = await planned('new --image=x --log-to=pvc/data --result=/out -- one');
  expect(copy.pod).toEqual(fresh.pod);
  expect(differences(copy.job, original.job)).toEqual([]);
  const changed = await planned('new --from=job/old --log-to=pvc/other -- two', { objects });
  expect(withoutLogWrapper(changed.container.command)).toEqual(['two']);
  expect(changed.pod.volumes.flatMap((volume) => volume.persistentVolumeClaim?.claimName ?? [])).toEqual(['other']);
  expect(differences(changed.job, original.job)).toEqual(['command', '--log-to']);
});

test('a variable that dash would drop gets a warning', async () => {
  const { notices } = await planned('--image=x --log-to=pvc/data --env=a.b=1 -- true');
  expect(notices).toEqual([expect.stringMatching(/^warning: .* drops a\.b from/)]);
});

const readOnly = { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data', readOnly: true } }] };
test.for([
  ['--image=x --log-to=pvc/data', undefined, /needs the whole command.* after --\.$/],
  ['--image=x --log-to=pvc/data --keep-entrypoint -- a', undefined, /without --keep-entrypoint/],
  ['--log-to=pvc/data', aJob({ container: { args: ['a'] } }), /container main runs its image's own entrypoint/],
  ['--log-to=pvc/data -- a', aJob({ container: { tty: true } }), /has a terminal/],
  ['--log-to=pvc/data -- a', aJob({ pod: readOnly }), /the volume "data" is read-only/],
  ['--image=x --log-to=logs -- a', undefined, /Write it as pvc\/NAME/],
  ['--image=x --log-to=pvc/data:a/../.. -- a', undefined, /has "\.\." in its folder/],
])('%s is refused (%#)', async ([line, manifest, message]) => {
  expect(await refusal(line, { manifest })).toMatch(message);
});
