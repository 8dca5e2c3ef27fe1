import { expect, test } from 'vitest';
import { aJob, DEFAULT_ENV, folderWith, partsOf, plan, refusal, sharedPlan } from './planning.ts';

test('a matrix makes one marked Job a combination, the last varying fastest', async () => {
  const { jobs, sweep } = await plan('s --image=x --matrix=LR=0.10,1e-4 --matrix=BS=007,a\\,b');
  const points = jobs.map(partsOf);
  expect(points.map(({ job, env }) => [job.metadata.name, env.LR, env.BS])).toEqual([
    ['s-0', '0.10', '007'],
    ['s-1', '0.10', 'a,b'],
    ['s-2', '1e-4', '007'],
    ['s-3', '1e-4', 'a,b'],
  ]);
  const { labels, annotations } = points[2].job.metadata;
  expect([sweep, labels]).toEqual(['s', { 'kubectl-kjob/sweep': 's' }]);
  expect(annotations['kubectl-kjob/point']).toBe('{"version":1,"index":2,"size":4,"params":{"LR":"1e-4","BS":"007"}}');
});

test('rows and a matrix multiply', async () => {
  const { jobs } = await plan('--image=x --params=- --matrix=SEED=1,2', { stdin: 'M\na\nb\n' });
  expect(jobs.map((job) => Object.values(partsOf(job).env).slice(Object.keys(DEFAULT_ENV).length).join(''))).toEqual([
    'a1',
    'a2',
    'b1',
    'b2',
  ]);
  expect(await refusal('--image=x --params=- --matrix=M=1', { stdin: 'M\na\n' })).toMatch(/"M" is also a column/);
});

test('placeholders are filled once, and the result is escaped', async () => {
  const command = ['{{A}}', '--b={{ B }}', '${{C}}', '{{.Name}}', '{{constructor}}'];
  const { jobs, notices } = await plan([
    '--image=x',
    '--matrix=A={{B}}',
    '--matrix=B=$&$$',
    '--matrix=C=(A)',
    '--',
    ...command,
  ]);
  expect(partsOf(jobs[0]).container.command).toEqual(['{{B}}', '--b=$&$$$', '$$(A)', '{{.Name}}', '{{constructor}}']);
  expect(notices).toEqual([expect.stringMatching(/\{\{constructor\}\} .* not a parameter/)]);
});

test('a placeholder in the wrong case is refused', async () => {
  expect(await refusal('--image=x --matrix=LR=1 -- {{lr}}')).toMatch(/probably meant \{\{LR\}\}/);
});

test("a manifest's command stays as written, and can use $(K)", async () => {
  const manifest = aJob({ container: { args: ['{{LR}}'], env: [{ name: 'OUT', value: '/runs/$(LR)' }] } });
  const { jobs, notices } = await plan('--matrix=LR=1', { manifest });
  expect(partsOf(jobs[0]).container).toMatchObject({ args: ['{{LR}}'], env: [{ name: 'LR' }, { name: 'OUT' }] });
  expect(notices).toEqual([expect.stringContaining('write $(LR)')]);
});

test('each point owns its objects, and its ranks find their own first', async () => {
  const { jobs } = await plan('s --image=x --matrix=A=1,2 --nodes=2 --secret-env=S=1');
  const { env, pod, owned } = partsOf(jobs[1]);
  expect([env.MASTER_ADDR, env.PET_MASTER_ADDR, pod.subdomain, env.S.secretKeyRef.name]).toEqual([
    's-1-0.s-1',
    's-1-0.s-1',
    's-1',
    's-1-kjob-env',
  ]);
  expect(owned.map(({ metadata, spec }) => [metadata.name, spec?.selector])).toEqual([
    ['s-1-kjob-env', undefined],
    ['s-1', { 'job-name': 's-1' }],
  ]);
});

const values = (count) => Array.from({ length: count }, (_, value) => value).join();

test('the largest sweep holds its upload once', async () => {
  const folder = folderWith({ data: Buffer.alloc(1024 * 1024, 1) });
  const { jobs } = await sharedPlan(
    `s --image=x --upload=${folder}:/app --matrix=A=${values(100)} --matrix=B=${values(100)}`,
  );
  expect(jobs).toHaveLength(10_000);
  expect(new Set(jobs.map(({ owned }) => owned[0].binaryData)).size).toBe(1);
  expect(partsOf(jobs[9999]).pod.volumes[0].configMap.name).toBe('s-9999-kjob-upload-0');
});

test('a sweep above the limit is refused unexpanded', async () => {
  const flags = [...'ABCDEF'].map((name) => `--matrix=${name}=${values(1000)}`);
  expect(await refusal(['--image=x', ...flags])).toMatch(/1000000000000000000 points.*10000/);
});

test('a parameter does not silently replace a secret', async () => {
  expect(await refusal('--image=x --secret-env=A=1 --matrix=A=2')).toMatch(/"A" is also a parameter/);
});

test('--from says how to run a sweep again', async () => {
  const objects = [(await plan('tune --image=x --matrix=A=1')).jobs[0].job];
  expect(await refusal('--from=job/tune --only-failed', { objects })).toMatch(/is a sweep.*--replace-failed/);
});
