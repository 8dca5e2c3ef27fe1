import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { CATALOG } from '../../src/commands/catalog.ts';
import { test } from '../support/fixtures.ts';
import { IMAGE } from '../support/jobs.ts';
import { untilAdmitted } from '../support/queue.ts';
import { rule } from '../support/rules.ts';
import { until } from '../support/until.ts';

const PATCHING = [rule('batch', ['jobs'], ['patch']), rule('kueue.x-k8s.io', ['workloads'], ['patch'])];
/** The examples that need a running pod or a claim. */
const isInside = (line) => /kjob (shell|attach|exec|port-forward|cp) |--from pvc/.test(line);

/** Returns a function that hands out each example once: those of the named commands, or else all that are left. */
async function readExamples(stage, isWanted) {
  const examples = new Map();
  for (const name of Object.keys(CATALOG)) {
    const { stdout } = await stage.kjob([name, '--help']).expect({ code: 0 });
    const lines = [...stdout.matchAll(/^ {2}# .*\n {2}(.*)/gm)].map(([, line]) => line);
    expect(lines.length, name).toBeGreaterThan(0);
    examples.set(name, lines.filter(isWanted));
  }
  stage.write('check.sh', 'echo checked\n');
  return (...named) => {
    const names = named.length > 0 ? named : [...examples.keys()];
    const lines = names.flatMap((name) => examples.get(name));
    for (const name of names) examples.delete(name);
    return lines;
  };
}

const runAll = (stage, lines) => Promise.all(lines.map((line) => stage.shell(line).expect({ code: 0 })));

test('the examples in --help that submit, follow and change a Job work', async ({ stage }) => {
  await stage.queue();
  await stage.allowStreams(...PATCHING);
  const take = await readExamples(stage, (line) => !isInside(line));

  // Train is held up behind another Job, so that there is something to suspend.
  await stage
    .kjob(`run ahead --image=${IMAGE} --queue=main --cpu=100m --node-selector=no=node -d`.split(' '))
    .expect({ code: 0 });
  await untilAdmitted(stage);
  const submitted = runAll(stage, take('run'));
  await stage.exists('jobs/train');
  await runAll(stage, take('suspend'));
  await runAll(stage, take('resume'));
  await stage.remove('jobs/ahead');
  await submitted;
  for (const line of take('watch')) {
    const terminal = stage.terminal(line);
    await terminal.shows(/train .*succeeded/);
    terminal.press('q');
    await terminal.shows(/exited with 0/);
  }
  const last = take('delete');
  await runAll(stage, take());
  for (const line of last) await runAll(stage, [line]);
  expect((await stage.list('jobs')).map(({ metadata }) => metadata.name)).toEqual(['migrate']);
});

test('the examples in --help that get inside a Job work', async ({ stage }) => {
  await Promise.all([stage.queue(), stage.allowStreams(), stage.claim('data'), stage.claim('scratch')]);
  const take = await readExamples(stage, isInside);
  stage.write('images/cat.png', 'cat');
  const script = `mkdir -p /out /scratch/run1; echo weights | tee /out/last.pt >/scratch/run1/last.pt
    for port in 6006 5678; do nc -ll -p $port -e echo served & done; echo training; wait`;
  const flags = '--array=2 --mount=pvc/data:/data --mount=pvc/scratch:/scratch --log-to=pvc/data:logs';
  const train = stage.kjob(['run', 'train', `--image=${IMAGE}`, ...flags.split(' '), '--', 'sh', '-c', script]);
  await train.printed(/training[^]*training/);

  const shells = take('shell').map((line) => stage.terminal(line));
  for (const terminal of shells) await terminal.shows(/# ?$/m);
  const [attach, [shell, ...commands]] = [take('attach'), take('exec')];
  for (const line of [shell, ...attach]) {
    const terminal = stage.terminal(line);
    await terminal.shows(/# ?$|Enter/m);
    terminal.press('echo "in $((6 * 7))"', 'Enter');
    await terminal.shows(/^in 42$/m);
  }
  for (const line of take('port-forward')) {
    const run = stage.shell(`exec ${line}`);
    const [, port] = await until(() => /http:\/\/127\.0\.0\.1:(\d+)/.exec(run.stderr));
    expect(await until(() => text(connect(Number(port), '127.0.0.1')).catch(() => ''))).toBe('served\n');
  }
  await runAll(stage, [...commands, ...take()]);
  expect([stage.read('last.pt'), stage.read('run1/last.pt')]).toEqual(['weights\n', 'weights\n']);
});
