// Whatever kjob tells the user to type must be accepted.
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { describe, expect } from 'vitest';
import { ROOT } from '../../build/paths.ts';
import { parseArgs } from '../../src/cli/parse.ts';
import { loadAllCommands } from '../../src/cli/program.ts';
import { CATALOG } from '../../src/commands/catalog.ts';
import { GLOBAL_FLAGS } from '../../src/commands/global-flags.ts';
import { withJobDefaults } from '../support/api-server/writes.ts';
import { failWith } from '../support/api-server/faults.ts';
import { test } from '../support/in-process.ts';
import { shellJob } from '../support/jobs.ts';

const TABLES = new Map(
  (await loadAllCommands(CATALOG)).map(({ name, command }) => [name, { ...command.flags, ...GLOBAL_FLAGS }]),
);
const FLAGS = new Set([...TABLES.values()].flatMap(Object.keys));
/** Stands for an interpolated value. */
const VALUE = '§';

/** The strings of a source file that have a space in them, and so may be shown to the user. */
function sentencesIn(source) {
  if (!/--[a-z]|kubectl kjob/.test(source)) return [];
  const texts = [];
  const visit = (node) => {
    if (ts.isStringLiteralLike(node)) texts.push(node.text);
    if (ts.isTemplateExpression(node))
      texts.push([node.head, ...node.templateSpans.map(({ literal }) => literal)].map(({ text }) => text).join(VALUE));
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile('source.tsx', source, ts.ScriptTarget.Latest, false, ts.ScriptKind.TS));
  return texts.filter((text) => text.includes(' '));
}

/** The commands and flags in a text that kjob does not have. */
function mistakesIn(text) {
  const commands = [...text.matchAll(/kubectl kjob ([a-z][a-z-]*)([^\n"`;|&]*)/g)].flatMap(([, name, rest]) => {
    if (!TABLES.has(name)) return name === 'help' || name === 'options' ? [] : name;
    const flags = rest.split(' -- ')[0].match(/(?<= )--?[a-z][\w-]*/g) ?? [];
    return flags.filter((flag) => !isAccepted(flag, TABLES.get(name))).map((flag) => `${name} ${flag}`);
  });
  const ours = text.replace(/kubectl (?!kjob)[^\n]*/g, '');
  const flags = [...ours.matchAll(/(?<![\w-])--([a-z][a-z-]*[a-z])(?![\w§-])/g)].filter(([, name]) => !FLAGS.has(name));
  return [...commands, ...flags.map(([flag]) => flag)];
}

function isAccepted(flag, table) {
  try {
    return Boolean(parseArgs([flag, '1'], table, ''));
  } catch (error) {
    return !error.message.startsWith('unknown flag');
  }
}

test('the check finds a command or a flag that does not exist', () => {
  const source =
    'f(`Try: kubectl kjob status ${name} -n ${ns} --rm`, "Raise --mem.", "See kubectl kjob ls", "Add --rm.")';
  expect(sentencesIn(source).flatMap(mistakesIn)).toEqual(['status --rm', '--mem', 'ls']);
});

test('every command and flag that the source mentions exists', () => {
  const mistakes = globSync('src/**/*.{ts,tsx}', { cwd: ROOT }).flatMap((path) =>
    sentencesIn(readFileSync(join(ROOT, path), 'utf8'))
      .flatMap(mistakesIn)
      .map((mistake) => `${path}: ${mistake}`),
  );
  expect(mistakes).toEqual([]);
});

describe("a suggested command is accepted, for a Job outside the kubeconfig's namespace", () => {
  const FAILED = { failed: 1, conditions: [{ type: 'Failed', status: 'True', reason: 'BackoffLimitExceeded' }] };
  const indexed = (completions) => ({ completionMode: 'Indexed', completions, parallelism: 2 });
  const RANKS = { 'kubectl-kjob/nodes': '2' };
  const RESULT = { 'kubectl-kjob/result': '{"version":1,"via":"message","path":"/out","container":"main"}' };
  const array = { spec: indexed(2), status: { ...FAILED, failedIndexes: '1', completedIndexes: '0' } };

  // prettier-ignore
  const CASES = [
    ['a failed Job', { status: FAILED }, 'status train', 'logs'],
    ['a failed array', array, 'status train', 'run'],
    ['a failed distributed run', { ...array, annotations: RANKS }, 'status train', 'logs'],
    ['an array with more failures than one run takes', { ...array, spec: indexed(10_002) }, 'status train', 'logs'],
    ['a suspended Job', { spec: { suspend: true } }, 'status train', 'resume'],
    ['a Job that runs', {}, 'status train', 'watch'],
    ['a timeout', {}, 'wait train --timeout 1s', 'wait'],
    ['an array that has not ended', { spec: indexed(2) }, 'run --from job/train --only-failed', 'wait'],
    ['a Job that has ended', { status: FAILED }, 'suspend train', 'run'],
    ['a result that is missing', { status: FAILED, annotations: RESULT }, 'result train', 'status'],
    ['a name that is taken', {}, 'run train --image busybox', 'delete'],
    ['another submission', {}, 'run train --image busybox --reattach', 'delete'],
    ['a mistyped name', {}, 'status trian', 'list'],
  ];

  test.for(CASES)('%s', async ([, { spec, status, annotations }, line, verb], { server, clock, kjob }) => {
    const metadata = { name: 'train', namespace: 'lab', uid: 'train-uid', annotations };
    const job = server.put('jobs', withJobDefaults({ ...shellJob('work', { spec }), metadata, status }));
    const { template } = job.spec;
    const exit = { name: 'main', state: { terminated: { exitCode: 1 } } };
    if (status) {
      const ownerReferences = [{ kind: 'Job', ...metadata }];
      server.put('pods', {
        metadata: { ...template.metadata, name: 'train-1', namespace: 'lab', ownerReferences },
        spec: template.spec,
        status: { phase: 'Failed', containerStatuses: [exit] },
      });
    }
    /** A command that still waits after five seconds was accepted. */
    const run = async (args) => {
      const [started, deadline] = [kjob(args), clock.now() + 5000];
      clock.setTimer(5000, () => {});
      await clock.until(() => started.code !== undefined || clock.now() >= deadline);
      return started;
    };
    const { stdout, stderr } = await run(`${line} -n lab`);
    const [suggestion] = /(?<=kubectl kjob ).*/.exec(stdout + stderr) ?? [stdout + stderr];
    expect(suggestion).toMatch(new RegExp(`^${verb} `));
    const followed = await run(suggestion);
    expect(followed.code, followed.stderr).not.toBe(125);
    expect(followed.stderr).not.toContain('error:');
  });
});

test('--reattach is suggested only where it is accepted', async ({ kjob }) => {
  const line = 'run train --image busybox --detach';
  await kjob(line).expect({ code: 0 });
  await kjob(line).expect({ code: 125, stderr: /Add --reattach/ });
  await kjob(`${line} --reattach`).expect({ code: 0 });
  expect((await kjob(`${line} --cpu 2`).expect({ code: 125 })).stderr).not.toMatch(/add --reattach/i);
});

test("-n is not suggested for a manifest's own namespace, which it cannot override", async ({ server, kjob }) => {
  server.intercept('create jobs', failWith(404, 'NotFound', 'namespaces "gone" not found'));
  const input = JSON.stringify({ ...shellJob('work'), metadata: { name: 'train', namespace: 'gone' } });
  const { stderr } = await kjob('run -f -', { input }).expect({ code: 125, stderr: /namespace "gone" does not exist/ });
  expect(stderr).not.toMatch(/ -n\b/);
});
