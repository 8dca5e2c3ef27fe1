import { expect } from 'vitest';
import { CATALOG } from '../../src/commands/catalog.ts';
import { codeBlocks, shellExample } from '../support/doc-examples.ts';
import { test } from '../support/fixtures.ts';
import { IMAGE } from '../support/jobs.ts';
import { untilAdmitted } from '../support/queue.ts';
import { READ, rule, USUAL_RULES } from '../support/rules.ts';
import { conforming } from '../support/schema.ts';

const PAGE = 'docs/scripts.md';
const recipe = (stage, heading, env) => stage.shell(shellExample(PAGE, heading), { env });
const block = (language) => codeBlocks(PAGE).find((each) => each.language === language).text;
const PATCHING = [...USUAL_RULES, rule('batch', ['jobs'], ['patch']), rule('kueue.x-k8s.io', ['workloads'], ['patch'])];

test('the migration runs once, though its runner is killed', async ({ stage }) => {
  const step = () => recipe(stage, 'A migration that runs once', { COMMIT: '3f2a9c1' });
  const killed = step();
  await killed.printed(/migrating/);
  killed.kill('SIGKILL');
  for (let tries = 0; tries < 2; tries++) await step().expect({ code: 0, stdout: 'migrating\nmigrated\n' });
  expect(await stage.list('pods')).toHaveLength(1);
});

test("the array's results are those on the page", async ({ stage }) => {
  await recipe(stage, 'An array with results').expect({ code: 0, stdout: block('csv') });
  expect(conforming('results', stage.read('squares.json')).items.map(({ result }) => result.square)).toEqual([0, 1, 4]);
});

test("the last line of the Airflow task's script is its result, on a retry too", async ({ stage }) => {
  const [, script] = /SCRIPT = r"""([^]*?)"""/.exec(block('python'));
  for (let tries = 0; tries < 2; tries++) {
    // The BashOperator reads both streams as one.
    const task = await stage.shell(`exec 2>&1${script}`, { env: { JOB: 'count-1' } }).expect({ code: 0 });
    expect(JSON.parse(task.stdout.split('\n').at(-1))).toEqual({ rows: 42 });
  }
  expect(await stage.list('pods')).toHaveLength(1);
});

test('the examples of exit codes, housekeeping and the least Role work', async ({ stage }) => {
  const rbac = rule('rbac.authorization.k8s.io', ['roles', 'rolebindings'], [...READ, 'create', 'bind', 'escalate']);
  await stage.grant([...PATCHING, rbac, rule('', ['serviceaccounts'], ['create'])]);
  const leastRole = shellExample('docs/permissions.md', 'The least Role');
  await Promise.all([
    recipe(stage, 'Exit codes').expect({ code: 0, stdout: 'exit code 124\n"exitCodeSource":"container"\n' }),
    recipe(stage, 'Housekeeping').expect({ code: 0, stdout: /suspended\n.*resumed\n.*report deleted\n$/ }),
    stage.shell(leastRole, { env: { NAMESPACE: stage.namespace } }).expect({ code: 0 }),
  ]);
  expect((await stage.get('roles/kjob')).rules).toContainEqual(rule('', ['configmaps'], ['create', 'get']));
});

test('every example in --help works', async ({ stage }) => {
  await stage.queue();
  await stage.grant(PATCHING);
  const examples = new Map();
  for (const name of Object.keys(CATALOG)) {
    const { stdout } = await stage.kjob([name, '--help']).expect({ code: 0 });
    const lines = [...stdout.matchAll(/^ {2}# .*\n {2}(.*)/gm)].map(([, line]) => line);
    expect(lines.length, name).toBeGreaterThan(0);
    examples.set(name, lines);
  }
  const take = (...names) => {
    const lines = names.flatMap((name) => examples.get(name));
    for (const name of names) examples.delete(name);
    return lines;
  };
  const runAll = (lines) => Promise.all(lines.map((line) => stage.shell(line).expect({ code: 0 })));

  // Train is held up behind another Job, so that there is something to suspend.
  await stage
    .kjob(`run ahead --image=${IMAGE} --queue=main --cpu=100m --node-selector=no=node -d`.split(' '))
    .expect({ code: 0 });
  await untilAdmitted(stage);
  const submitted = runAll(take('run'));
  await stage.exists('jobs/train');
  await runAll(take('suspend'));
  await runAll(take('resume'));
  await stage.remove('jobs/ahead');
  await submitted;
  for (const line of take('watch')) {
    const terminal = stage.terminal(line);
    await terminal.shows(/train .*succeeded/);
    terminal.press('q');
    await terminal.shows(/exited with 0/);
  }
  const last = take('delete');
  await runAll(take(...examples.keys()));
  for (const line of last) await runAll([line]);
  expect((await stage.list('jobs')).map(({ metadata }) => metadata.name)).toEqual(['migrate']);
});
