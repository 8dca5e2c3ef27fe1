import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { GLOBAL_FLAGS } from '../../src/commands/global-flags.ts';
import { splitCommandName } from '../../src/cli/command-name.ts';
import { parseArgs } from '../../src/cli/parse.ts';
import { RUN_FLAGS } from '../../src/commands/run/flags.ts';
import { parseTargetName } from '../../src/kinds/name-forms.ts';
import { formatDuration, parseDuration } from '../../src/support/duration.ts';
import { explain, UserError } from '../../src/support/errors.ts';
import { withDefaults } from '../../src/support/flags.ts';

const TABLE = { ...RUN_FLAGS, ...GLOBAL_FLAGS };

function parse(...args) {
  const { given, positionals, trailing } = parseArgs(args, TABLE, 'See help');
  return { flags: withDefaults(TABLE, given), names: positionals, command: trailing };
}

test.each([
  ['-ojson -nml', { output: 'json', namespace: 'ml' }],
  ['-o=json -dq', { output: 'json', detach: true, quiet: true }],
  ['-e A=1 -eB=2 --env=C=3', { env: ['A=1', 'B=2', 'C=3'] }],
  ['--cpu 1 --cpu 007', { cpu: '007' }],
  ['-f - --no-rerun', { filename: ['-'], 'no-rerun': true }],
  ['--rm=false -v=6', { rm: false, verbose: true }],
  ['--rm=1 --keep=T -d=f', { rm: true, keep: true, detach: false }],
  ['--rm --rm=0 -qv6', { rm: false, quiet: true, verbose: true }],
  ['--v=6 -qojson', { verbose: true, quiet: true, output: 'json' }],
  ['-qn ml -c=', { quiet: true, namespace: 'ml', container: '' }],
  ['-n1e3 -c.a=b', { namespace: '1e3', container: '.a=b' }],
  ['-e -ojson --workdir -v=6', { env: ['-ojson'], workdir: '-v=6', output: undefined, verbose: false }],
  ['--retries -1 --queue=--rm', { retries: '-1', queue: '--rm', rm: false }],
  ['--prefix never', { prefix: 'never' }],
  ['--dry-run --prefix', { 'dry-run': 'client', prefix: 'always', 'stuck-timeout': '2m' }],
])('%s', (line, flags) => {
  expect(parse(...line.split(' '))).toMatchObject({ flags, names: [] });
});

test('a name after a switch is a name, and all after -- is the command', () => {
  expect(parse('--rm', 'true', '--', 'echo', '1e3', '--help', '--')).toMatchObject({
    names: ['true'],
    command: ['echo', '1e3', '--help', '--'],
  });
  expect(splitCommandName(['-n', 'run', 'list', '-A'], GLOBAL_FLAGS)).toEqual({
    name: 'list',
    rest: ['-n', 'run', '-A'],
  });
});

test.each([
  ['-d false', ['false']],
  ['-dq true', ['true']],
  ['--dry-run train', ['train']],
  ['-e A=1 007 -', ['007', '-']],
])('%s has the positionals %j', (line, names) => {
  expect(parse(...line.split(' ')).names).toEqual(names);
});

test('a flag that is given its default can be told from one that is absent', () => {
  expect(parseArgs(['--rm=false', '--prefix=auto'], TABLE, '').given).toEqual({ rm: false, prefix: 'auto' });
});

test('any value arrives exactly as typed', async () => {
  const values = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom('"q"', "'q'", '--', '-', '--rm', '-1', 'true', '0x10', '', '__proto__', 'a.b=c', '---'),
  );
  const property = fc.property(values, (value) => {
    expect(parse(`--workdir=${value}`, `--env=${value}`, '--rm').flags).toMatchObject({
      workdir: value,
      env: [value],
      rm: true,
    });
  });
  await fc.assert(property, { seed: 6, numRuns: 300 });
});

test.each([
  ['--memroy=1Gi', 'unknown flag --memroy. Did you mean --memory?'],
  ['--tokn=secret', 'unknown flag --tokn. Did you mean --token?'],
  ['-secret-env=TOKEN=secret', 'unknown flag -secret-env. Did you mean --secret-env?'],
  ['--constructor', /^unknown flag --constructor. See/],
  ['--queue --rm', '--queue needs a value. Write it as --queue=NAME.'],
  ['--queue -- a', /^--queue needs a value/],
  ['-n', /^--namespace needs a value/],
  ['--rm=secret', /^--rm takes no value. Write --rm alone, or --rm=false.$/],
  ['--n=ml', 'unknown flag --n. Did you mean -n?'],
  ['---rm', 'unknown flag ---rm. Did you mean --rm?'],
  ['-qxsecret', 'unknown flag -x. See help'],
  ['-q5', 'unknown flag -5. See help'],
  ['--_=a', 'unknown flag --_. See help'],
  ['--no-quiet', 'unknown flag --no-quiet. See help'],
  ['--dryRun', 'unknown flag --dryRun. Did you mean --dry-run?'],
  ['--node-sel', 'unknown flag --node-sel. Did you mean --node-selector?'],
  ['--prefix=sometimes', /auto, always, never/],
])('%s is refused', async (line, message) => {
  expect(explain(await Promise.try(parse, ...line.split(' ')).catch((error) => error))).toMatch(message);
});

test.each([
  ['90s', 90_000],
  ['1h30m', 5_400_000],
  ['2d', 172_800_000],
  ['1.5', 1500],
  ['250ms', 250],
  ['0', 0],
])('%s is %i ms', (text, ms) => {
  expect(parseDuration(text, 'timeout')).toBe(ms);
});

test.each(['', '-5s', '5 m', '1h30', 'soon', '5M'])('"%s" is not a duration', (text) => {
  expect(() => parseDuration(text, 'timeout')).toThrow(UserError);
});

test('durations show their two largest units', () => {
  expect([45, 252, 3600, 11_100, 187_200].map((seconds) => formatDuration(seconds * 1000))).toEqual([
    '45s',
    '4m12s',
    '1h',
    '3h5m',
    '2d4h',
  ]);
});

test('a name cannot reach into a path or a selector', () => {
  expect(['a', 'job/a', 'job.batch/a', 'jobs/a'].map((arg) => parseTargetName(arg).name)).toEqual(['a', 'a', 'a', 'a']);
  for (const arg of ['..', 'a/status', 'pod/a', 'a,b=c', 'a?watch', '', 'cj/', 'cj/job/a'])
    expect(() => parseTargetName(arg)).toThrow(UserError);
});
