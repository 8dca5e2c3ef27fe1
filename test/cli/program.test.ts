// A made-up program, to show that src/cli/ works from declarations alone.
import { expect, test } from 'vitest';
import { runProgram } from '../../src/cli/run-program.ts';
import { UserError } from '../../src/support/errors.ts';
import { LOCAL_PATH, namesOf } from '../../src/support/flags.ts';
import { Interruption } from '../../src/support/host.ts';

class Offline extends Error {}

const flag = (kind, more = {}) => ({ kind, group: 'Flags', describe: 'Text', ...more });
const FAILURES = {
  offline: new Offline('offline'),
  invalid: new UserError('invalid', { nextStep: 'Fix it.' }),
  interrupted: new Interruption('interrupted', 130),
};
const COMMANDS = {
  bake: {
    positionals: { min: 1, max: 1, describe: 'a cake', complete: namesOf('cakes') },
    trailingCommand: 'the recipe',
    contactLostExitCode: 7,
    flags: {
      password: flag('text', { secret: true }),
      photo: flag('text', { complete: LOCAL_PATH }),
      title: flag('text', { value: 'FILE' }),
      toppings: flag('list', { complete: { kind: 'commaSeparated', values: ['nuts', 'cream'] } }),
      like: flag('text', { complete: { kind: 'typeAndName', resources: { cake: 'cakes', pie: 'pies' } } }),
    },
  },
  eat: {
    positionals: { min: 0, max: Infinity, complete: { kind: 'name', resource: 'cakes', types: { cake: 'cakes' } } },
    flags: {},
  },
  clean: { flags: {} },
};

async function run(line) {
  const result = { stdout: '', errors: [], closed: false };
  const commandOf = (name) => ({
    about: [`About ${name}`],
    usage: [`${name} NAME`],
    examples: [],
    ...COMMANDS[name],
    async run(args) {
      result.args = args;
      if (FAILURES[args.names[0]]) throw FAILURES[args.names[0]];
    },
  });
  const program = {
    name: 'bakery',
    summary: 'Bakes.',
    globalFlags: {
      help: flag('switch'),
      shop: flag('text', { short: 's', default: 'main' }),
      color: flag('text', { choices: ['always', 'never'], bare: 'always' }),
    },
    globalFlagExamples: '--shop',
    catalog: Object.fromEntries(
      Object.keys(COMMANDS).map((name) => [name, { group: 'All', load: async () => ({ default: commandOf(name) }) }]),
    ),
    createContext: () => ({ reportError: (text) => result.errors.push(text), close: () => (result.closed = true) }),
    printError: (text) => result.errors.push(text),
    isContactLost: (error) => error instanceof Offline,
    async listNames(resource, { shop }) {
      if (shop === 'closed') throw new Offline();
      return [`${shop}-${resource}`, 'plain', 'plain'];
    },
  };
  const code = await runProgram(program, line.split(' '), { stdout: { write: (text) => (result.stdout += text) } });
  return { ...result, code };
}

test.each([
  ['bake a -- b --help', { names: ['a'], command: ['b', '--help'], flags: { shop: 'main', toppings: [] } }],
  ['eat a -- -b', { names: ['a', '-b'], command: [] }],
  ['--color never clean', { flags: { color: 'never' } }],
  ['--color clean', { flags: { color: 'always' } }],
  ['-s eat clean', { flags: { shop: 'eat' } }],
  ['--title=t bake a', { flags: { title: 't' } }],
])('%s runs', async (line, args) => {
  expect(await run(line)).toMatchObject({ code: 0, args, errors: [], closed: true });
});

test.each([
  ['bake', 125, 'bake needs a cake. Usage: bakery bake NAME'],
  ['bake a b', 125, 'unexpected argument "b": bake takes at most 1 argument. Put the recipe after --.'],
  ['bake a --password= b', 125, 'unexpected argument: bake takes at most 1 argument. Put the recipe after --.'],
  ['clean -- a', 125, 'unexpected argument "a": clean takes no arguments. Usage: bakery clean NAME'],
  ['bake a -x', 125, 'unknown flag -x. See bakery bake --help; the flags of the recipe go after --'],
  ['-x', 125, 'unknown flag -x. See bakery --help'],
  ['baek', 125, 'unknown command "baek". Did you mean bake?'],
  ['PASSWORD=secret', 125, 'unknown command "PASSWORD". See bakery --help'],
  ['help constructor', 125, 'unknown command "constructor". See bakery --help'],
  ['bake invalid', 125, 'invalid. Fix it.'],
  ['bake offline', 7, 'offline'],
  ['eat offline', 125, 'offline'],
])('%s exits with %i', async (line, code, error) => {
  expect(await run(line)).toMatchObject({ code, errors: [error], stdout: '' });
});

test('an interruption sets the exit code and prints nothing', async () => {
  expect(await run('bake interrupted')).toMatchObject({ code: 130, errors: [], closed: true });
});

test.each([
  ['help', 'Bakes.'],
  ['--help', 'Bakes.'],
  ['bake --help', 'About bake.'],
  ['--color never help bake', 'About bake.'],
  ['options', 'Flags:'],
])('%s prints help', async (line, firstLine) => {
  const { code, stdout, args } = await run(line);
  expect([code, stdout.split('\n')[0], args]).toEqual([0, firstLine, undefined]);
});

test.each([
  ['b', 'bake\tAbout bake :4'],
  ['--color never e', 'eat\tAbout eat :4'],
  ['help c', 'clean\tAbout clean :4'],
  ['bake --ti', '--title\tText :4'],
  ['bake --color=n', 'never :4'],
  ['bake --photo ', ':0'],
  ['bake --title ', ':4'],
  ['bake --toppings nuts,c', 'nuts,cream :4'],
  ['bake --like=pie/', 'pie/main-pies pie/plain :4'],
  ['bake -s other ', 'other-cakes plain :4'],
  ['bake -s closed ', ':4'],
  ['bake --unknown ', ':4'],
  ['bake cake/', ':4'],
  ['bake a ', ':4'],
  ['bake a -- ', ':0'],
  ['eat cake/p', 'cake/plain :4'],
  ['eat plain ', 'main-cakes :4'],
  ['clean ', ':4'],
])('"%s" is completed', async (line, lines) => {
  const { code, stdout } = await run(`__complete ${line}`);
  expect([code, stdout.trimEnd().replaceAll('\n', ' ')]).toEqual([0, lines]);
});
