import { Writable } from 'node:stream';
import { expect } from 'vitest';
import { runCommandLine } from '../../src/commands/command-line.ts';
import { Clock } from '../../src/support/clock.ts';
import { failWith } from '../support/api-server/faults.ts';
import { test } from '../support/in-process.ts';

const RUN = 'run tune --image busybox:1.35';
const points = (count) => `--matrix N=${Array.from({ length: count }, (_, index) => index).join()}`;

test.for([
  [1, 'Job'],
  [2, 'List'],
  [3, 'List'],
])('the JSON of %i points is one %s', async ([count, kind], { kjob }) => {
  const run = await kjob(`${RUN} ${points(count)} --dry-run -o json`).expect({ code: 0 });
  expect([run.json.kind, run.json.items?.length ?? 1]).toEqual([kind, count]);
  expect(run.stdout).toBe(`${JSON.stringify(run.json, null, 2)}\n`);
});

test('a small dry run that the server refuses half-way prints nothing', async ({ kjob, server }) => {
  server.intercept('create jobs', (request, context) =>
    request.name === 'tune-2' ? failWith(422, 'Invalid')(request, context) : context.serve(),
  );
  await kjob(`${RUN} ${points(3)} --dry-run=server -o yaml`).expect({ code: 125, stdout: '' });
});

test.for(['client -o json', 'client -o yaml', 'server -o json', 'server -o yaml'])(
  '--dry-run=%s waits for its reader',
  async (flags, { sandbox, server: _server }) => {
    const upload = sandbox.write('data', 'x'.repeat(1_000_000));
    let [total, maxBuffered] = [0, 0];
    const stdout = new Writable({
      write(chunk, _encoding, done) {
        total += chunk.length;
        setImmediate(() => {
          maxBuffered = Math.max(maxBuffered, stdout.writableLength);
          done();
        });
      },
    });
    const stderr = new Writable({ write: (_chunk, _encoding, done) => done() });
    const { signal } = new AbortController();
    const host = {
      stdin: {},
      stdout,
      stderr,
      env: sandbox.env,
      platform: process.platform,
      clock: new Clock(),
      signal,
    };
    const line = `${RUN} ${points(20)} --upload ${upload}:/data --dry-run=${flags}`;
    expect(await runCommandLine(line.split(' '), host, '0.0.0')).toBe(0);
    await new Promise((resolve) => stdout.end(resolve));
    expect(total).toBeGreaterThan(20_000_000);
    expect(maxBuffered).toBeLessThan(6_000_000);
  },
);

test.for([
  ['JSON', [`[${'{},'.repeat(1_100_000)}{}]`]],
  ['YAML', [`a: [${'0,'.repeat(2_000_000)}]`]],
  ['several files', Array(3).fill(`[${'0,'.repeat(700_000)}0]`)],
])('too many values in %s are refused', async ([, texts], { kjob, sandbox }) => {
  const files = texts.map((text, index) => `-f ${sandbox.write(`${index}.yaml`, text)}`).join(' ');
  await kjob(`run ${files} --dry-run`).expect({ code: 125, stderr: /more than 2,000,000 values/ });
});

test('a sweep that multiplies its input past the limits is refused', async ({ kjob, sandbox }) => {
  const variables = sandbox.write('env', Array.from({ length: 200 }, (_, index) => `V${index}=1\n`).join(''));
  const sweep = `${RUN} ${points(10_000)} --dry-run`;
  await kjob(`${sweep} --env-file ${variables}`).expect({ code: 125, stderr: /more than 1,000,000 variables/ });
  await kjob(`${sweep} --matrix TEXT=${'x'.repeat(10_000)}`).expect({ code: 125, stderr: /more than 64 MiB/ });
});

test.for([
  ['aliases of a long text', `a: &a ${'x'.repeat(1_000_000)}\nb: [*a, *a, *a]`, /more than 3 MiB of text/],
  ['a long list', `a: [${'0,'.repeat(200_000)}]`, /more than 200,000 values/],
])('an object with %s is refused', async ([, fields, stderr], { kjob, sandbox }) => {
  const file = sandbox.write('job.yaml', `apiVersion: batch/v1\nkind: Job\n${fields}`);
  await kjob(`run -f ${file} --dry-run -o json`).expect({ code: 125, stderr });
});
