import { isDeepStrictEqual } from 'node:util';
import * as fc from 'fast-check';
import { beforeEach, expect, test } from 'vitest';
import { UserError } from '../../src/support/errors.ts';
import { parseDocuments } from '../../src/yaml/read.ts';
import { toYaml } from '../../src/yaml/write.ts';
import { requireProgram } from '../support/require-program.ts';
import { manifest, ownFields, readByKubectl } from './kubectl-yaml.ts';
import { jsonValue, numberLike, structured, tokenSoup } from './arbitraries.ts';

const sampling = { seed: Number(process.env.KJOB_FUZZ_SEED ?? 1), numRuns: Number(process.env.KJOB_FUZZ_RUNS ?? 2000) };
/** kubectl keeps whole numbers of 64 bits, and overlooks a null key in a value that a later one replaces. */
const REFUSED_ON_PURPOSE = /too many digits|a key is empty or null/;

const CHOSEN = [
  'v: [0755, 0o755, 0x1F, 0b11, 1_000, 1e3, +1, .5, 1., 089, 12:30, 1e999, 0x, 1.5.2]',
  'v: [y, N, yes, No, ON, off, tRue, ~, null, Null, "yes", \'1\']',
  'v: [2026-01-31, 2026-01-31T10:00:00Z, !!timestamp 2026-01-31]',
  'v: [!!str 1, !!int "1", !!float 1, !!bool "on", !!null "", !!binary aGk=, !custom 1, ! 1]',
  'v: {on: 1, 010: 2, 1.50: 3, 1e7: 4, 0.00001: 5, __proto__: 6, a}',
  'v: {a: 1, a: 2}',
  'b: &b {x: 1, z: 1}\nc: &c {x: 2, w: 2}\nv: {z: 0, <<: [*b, *c], w: 3, "<<": 4}',
  'args: [\n"a",\n  b\n]\nnext: {\n}',
  'v:\n  script: "one\ntwo\\\n  three\n\nfour"',
  'v:\n- a\n-\n- - b\n  - c: d\n    e:\n    - f\nw: 1',
  'a: |\n  x\n\n   y\n\nb: >\n  x\n  y\n\n   z\n  w\nc: |+\n  x\n\nd: |-\n  x\ne: |1\n  x\nf: |\n  no newline at the end',
  'v: one\n  two\n\n  three # comment',
  '? a\n: b\n? c\nv: [k: 1, "j":2]',
  'a:\t1\r\nb: |\r\n  x\r\n  \ty\r\n',
  'v: "\\e\\0\\_\\N\\x41\\u00e9\\U0001F600"',
  'v: &a\n  &b k: &c\n  - *b\nw: [*a, *c]',
  'v: http://host:80/a?b=c#d\n...\n',
];

beforeEach(({ skip }) => requireProgram('kubectl', skip));

function readByKjob(body) {
  try {
    return ownFields(parseDocuments(manifest(0, body), 'f')[0].value);
  } catch (error) {
    if (error instanceof UserError) return error.message;
    throw error;
  }
}

test('chosen YAML reads as it does to kubectl', () => {
  expect(CHOSEN.map(readByKjob)).toEqual(readByKubectl(CHOSEN));
});

test.each([
  ['numbers', numberLike.map((text) => `v: ${text}`)],
  ['numbers as keys', numberLike.map((text) => `v:\n  ${text}: 1`)],
  ['nested documents', structured],
  ['random tokens', tokenSoup],
])('all generated %s that kubectl takes read the same, and none crashes', async (_, arbitrary) => {
  const bodies = await fc.sample(arbitrary, sampling);
  const taken = readByKubectl(bodies)
    .map((kubectl, index) => ({ body: bodies[index], kubectl, kjob: readByKjob(bodies[index]) }))
    .filter(({ kubectl, kjob }) => kubectl && !(typeof kjob === 'string' && REFUSED_ON_PURPOSE.test(kjob)));
  expect(taken.length).toBeGreaterThan(bodies.length / 10);
  const differing = taken.filter(({ kubectl, kjob }) => !isDeepStrictEqual(kubectl, kjob));
  const shortest = differing.sort((a, b) => a.body.length - b.body.length).slice(0, 12);
  expect(shortest.map((one) => JSON.stringify(one))).toEqual([]);
});

test('kubectl and kjob read back what toYaml wrote', async () => {
  const values = [...(await fc.sample(jsonValue, sampling)), { ['k'.repeat(2000)]: [1] }].map((v) => ownFields({ v }));
  const bodies = values.map(toYaml);
  const byKubectl = readByKubectl(bodies);
  const isLost = (body, index) =>
    ![byKubectl[index], readByKjob(body)].every((v) => isDeepStrictEqual(v, values[index]));
  expect(bodies.filter(isLost).slice(0, 12)).toEqual([]);
});
