import { expect } from 'vitest';
import { ApiServer } from '../support/api-server/api-server.ts';
import { putJob } from '../support/api-server/synthetic.ts';
import { test } from '../support/fixtures.ts';

// These literals are version 1 as users have it stored. They must never change.

const ONE = '2026-01-31T09:00:00.250000000Z one\n';
const NOTE = `{"version":1,"bytes":4,"jobUid":"uid-of-train","index":null,"startedAt":"2026-01-31T09:00:00Z","complete":false,
  "anchor":{"baseSeconds":1769850000,"stamp":250000000,"ordinal":1,"checksum":63671171,"newest":250000000}}`;

test('a --log-dir of version 1 is printed and carried on', async ({ sandbox }) => {
  const server = await ApiServer.start(sandbox);
  server
    .log('train-0')
    .append(Buffer.from(`${ONE}2026-01-31T09:00:01.000000000Z two\n2026-01-31T09:00:02.000000000Z three\n`));
  putJob(server, 'train', { state: 'succeeded' });
  sandbox.write('saved/train/train-0/main.0.log', 'one\ntwo\nthr');
  sandbox.write('saved/.kjob/train/train-0/main.0.json', NOTE);
  sandbox.write('saved/train/train-gone/main.0.log', 'without a note\n');
  sandbox.write('saved/train/of-a-namesake/main.0.log', 'other\n');
  sandbox.write('saved/.kjob/train/of-a-namesake/main.0.json', NOTE.replace('uid-of-train', 'earlier'));
  const stdout = 'without a note\none\ntwo\nthree\n';
  await sandbox.kjob(['logs', 'train', '--log-dir=saved']).expect({ code: 0, stdout, stderr: /^(?![^]*missing)/ });
  expect(String(sandbox.read('saved/train/train-0/main.0.log'))).toBe('one\ntwo\nthree\n');
});

test("a Job's marks of version 1 are read", async ({ sandbox }) => {
  const server = await ApiServer.start(sandbox);
  const job = putJob(server, 'tune-0', { state: 'succeeded', labels: { 'kubectl-kjob/sweep': 'tune' } });
  const annotations = {
    'kubectl-kjob/submitted-by': 'ci',
    'kubectl-kjob/point': '{"version":1,"index":0,"size":1,"params":{"LR":"0.10"}}',
    'kubectl-kjob/result': '{"version":1,"via":"message","path":"/out/result","container":"main"}',
  };
  server.put('jobs', { ...job, metadata: { ...job.metadata, annotations } });
  const pod = structuredClone(server.store('pods').get('ml', 'tune-0-0'));
  pod.status.containerStatuses[0].state.terminated.message = '42';
  server.put('pods', pod);
  const { stdout } = await sandbox.kjob(['status', 'tune', '-o', 'json']).expect({ code: 0 });
  expect(JSON.parse(stdout).items).toMatchObject([{ submittedBy: 'ci', params: { LR: '0.10' }, result: '42' }]);
});
