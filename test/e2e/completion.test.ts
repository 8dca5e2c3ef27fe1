import { statSync } from 'node:fs';
import { expect } from 'vitest';
import { test } from '../support/fixtures.ts';
import { IMAGE } from '../support/jobs.ts';
import { until } from '../support/until.ts';

const [WITH_FILES, NO_FILES] = [':0', ':4'];

async function install(stage) {
  await stage.shell('kubectl kjob completion --install').expect({ code: 0, stderr: /wrote .*kubectl_complete-kjob/ });
  return async (line) => {
    const { lines } = await stage.start('kubectl', ['__complete', 'kjob', ...line.split(' ')]).expect({ code: 0 });
    return lines.map((candidate) => candidate.split('\t')[0]);
  };
}

test('kubectl completes commands, flags, values, Jobs and queues', async ({ stage }) => {
  await stage.queue();
  await stage.create('jobs', stage.job('true', { name: 'train', spec: { suspend: true } }));
  const sweep = ['run', 'tune', `--image=${IMAGE}`, '--matrix=A=1', '--node-selector=no=node', '-d'];
  await stage.kjob(sweep).expect({ code: 0 });
  const complete = await install(stage);
  const answers = {
    re: ['result', 'resume'],
    'help sus': ['suspend'],
    'run --result-': ['--result-via', '--result-file'],
    'list -o ': ['wide', 'name', 'json', 'yaml'],
    'list --state failed,st': ['failed,starting', 'failed,stuck'],
    'status ': ['train', 'tune-0', 'tune'],
    'status train ': [],
    'logs -f job/tr': ['job/train'],
    'delete tune tune-0 ': ['train'],
    'status -n kube-system ': [],
    'run --queue ': ['main'],
    'run --queue=m': ['main'],
    'run --from job/tr': ['job/train'],
  };
  for (const [line, words] of Object.entries(answers)) {
    // Completion gives up on a slow cluster and offers nothing, so ask until there is an answer.
    const offered = await until(async () => {
      const candidates = await complete(line);
      return (candidates.length > 1 || words.length === 0) && candidates;
    }, 30).catch(() => []);
    expect(offered, line).toEqual([...words, NO_FILES]);
  }
  expect(await complete('run -f ')).toEqual([WITH_FILES]);
});

test('completion gives up, with nothing, on a cluster that does not answer', async ({ stage }) => {
  await stage.create('jobs', stage.job('true', { spec: { suspend: true } }));
  const complete = await install(stage);
  // Had it waited as other commands do, it would get the late answer.
  await stage.relay.intercept((exchange) => {
    const timer = setTimeout(() => exchange.pass(), 5000);
    exchange.response.on('close', () => clearTimeout(timer));
  });
  expect(await complete('status ')).toEqual([NO_FILES]);
  stage.relay.refusing = true;
  expect(await complete('run --queue ')).toEqual([NO_FILES]);
  stage.write('kubeconfig', '{ broken');
  expect(await complete('status ')).toEqual([NO_FILES]);
  expect(await complete('sus')).toEqual(['suspend', NO_FILES]);
});

test('the script is made runnable over an older file, and a bad folder is named', async ({ sandbox }) => {
  const path = sandbox.write('bin/kubectl_complete-kjob', 'old', { mode: 0o644 });
  await sandbox.kjob(['completion', '--dir=bin']).expect({ code: 0 });
  expect(statSync(path).mode & 0o111).toBe(0o111);
  await sandbox.kjob(['completion', 'zsh']).expect({ code: 0, stdout: sandbox.read('bin/kubectl_complete-kjob') });
  await sandbox.kjob(['completion', '--dir=absent']).expect({ code: 125, stderr: /cannot write to absent/ });
});
