import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseEnvFile } from '../../src/input/env-file.ts';
import { withUnixNewlines } from '../../src/support/newlines.ts';
import { DEFAULT_ENV, folderWith, planned } from '../manifest/planning.ts';

const parse = (text) =>
  Object.fromEntries(parseEnvFile({ name: '.env', text: withUnixNewlines(text) }, { MINE: 'own' }));

test.each([
  ['A=1\r\n\r\n# note\r\nB=2', { A: '1', B: '2' }],
  ['  export\tA = 1 \nexport=2\nA=3', { A: '3', export: '2' }],
  ['A=a=b#c # note\nB= # note\nC=#fff', { A: 'a=b#c', B: '', C: '#fff' }],
  [String.raw`A="x # \"y\"\n\\ \d" # note`, { A: 'x # "y"\n\\ \\d' }],
  [String.raw`A=' $B \n '` + '\nB=C:\\new', { A: ' $B \\n ', B: 'C:\\new' }],
  ['KEY="one\r\n# two\r\n"\nB=it\'s', { KEY: 'one\n# two\n', B: "it's" }],
  ['A=${HOME}/$(id)\nMINE', { A: '${HOME}/$(id)', MINE: 'own' }],
])('%j', (text, expected) => {
  expect(parse(text)).toEqual(expected);
});

test.each([
  ['A=1\nPASSWORD: hunter2', /^\.env, line 2: this line is not NAME=VALUE$/],
  ['A="x\ny"\nhunter2', /^\.env, line 3: this line has no "=", and your environment has no such variable$/],
  ['\nA="hunter2\nB=1', /^\.env, line 2: this quote is never closed$/],
  ['A="hun"ter2', /^\.env, line 1: text follows the closing quote$/],
])('%j is refused without quoting it', (text, message) => {
  expect(() => parse(text)).toThrow(message);
});

test('a file of more variables than a Job can hold is refused', () => {
  const text = Array.from({ length: 10_001 }, (_, number) => `V${number}=1`).join('\n');
  expect(() => parse(text)).toThrow(/line 10001: there are more than 10000 variables/);
});

test('any value survives double quotes', async () => {
  const values = fc.string({ unit: fc.constantFrom(...'a "\'\\n\n#=$\té') });
  await fc.assert(
    fc.property(values, (value) => parse(`A="${value.replace(/["\\]/g, '\\$&')}"\n`).A === value),
    { seed: 1, numRuns: 1000 },
  );
});

test('any text is read or refused by line', async () => {
  const property = fc.property(fc.string({ unit: fc.constantFrom(...'A= "\'\\\n\r#', 'export ') }), (text) => {
    try {
      parse(text);
    } catch (error) {
      expect(error.message).toMatch(/^\.env, line \d+: /);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 2000 });
});

test('later files win, flags win over files, and UTF-16 reads the same', async () => {
  const folder = folderWith({ one: 'A=1\nB=1\nC=1\nS=1', two: Buffer.from('\ufeffB=Zoë\r\nC=2\r\n', 'utf16le') });
  const { env } = await planned(`--image=x -e C=3 --secret-env=S=2 --env-file=${folder}/one --env-file=${folder}/two`);
  expect(env).toEqual({ ...DEFAULT_ENV, A: '1', B: 'Zoë', C: '3', S: { secretKeyRef: expect.anything() } });
});
