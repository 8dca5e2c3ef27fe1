import { expect } from 'vitest';
import { ApiServer } from '../support/api-server/api-server.ts';
import { putJob } from '../support/api-server/synthetic.ts';
import { test } from '../support/fixtures.ts';
import { jsonOf } from '../support/schema.ts';

test('a pod that exited 0 has no result until its Job has succeeded', async ({ sandbox }) => {
  const server = await ApiServer.start(sandbox);
  const job = putJob(server, 'train', { state: 'succeeded' });
  const pod = server.store('pods').get('ml', 'train-0');
  pod.status.containerStatuses[0].state.terminated.message = 'saved';
  server.put('pods', pod);
  await sandbox.kjob(['result', 'train']).expect({ code: 0, stdout: 'saved' });

  server.put('jobs', { ...job, spec: { ...job.spec, suspend: true }, status: {} });
  await sandbox.kjob(['result', 'train']).expect({ code: 125, stdout: '', stderr: /is suspended, and has not/ });
  const { items } = await jsonOf('results', sandbox.kjob(['result', 'train', '--partial', '-ojson']));
  expect(items).toMatchObject([{ state: 'suspended', result: null }]);
});
