import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { UserError } from '../../src/support/errors.ts';
import { parseDocuments } from '../../src/yaml/read.ts';
import { toYaml } from '../../src/yaml/write.ts';
import { jsonValue, structured } from './arbitraries.ts';

const read = (text) => parseDocuments(text, 'f').map(({ value }) => value);
const nested = (depth, inner = '') => `${'['.repeat(depth)}${inner}${']'.repeat(depth)}`;

test('each document comes with its first line, and empty ones are dropped', () => {
  expect(parseDocuments('%YAML 1.1\n---\n# c\na: 1\n--- # c\n---\nnull\n---\n\nb: 2\n...\n---\n', 'f')).toEqual([
    { value: { a: 1 }, line: 4 },
    { value: { b: 2 }, line: 10 },
  ]);
});

test('JSON values may follow one another', () => {
  expect(parseDocuments('{"a":"}\\ud83d\\ude00"}\r\n\t{\n"b":1}{"c":[]}', 'f')).toEqual([
    { value: { a: '}😀' }, line: 1 },
    { value: { b: 1 }, line: 2 },
    { value: { c: [] }, line: 3 },
  ]);
});

test.each([
  ['YAML in brackets', '{a: yes,}', [{ a: true }]],
  ['JSON, then YAML', '{"a": 1}\n---\nb: 2', [{ a: 1 }, { b: 2 }]],
  [
    'files joined with their byte-order marks',
    'a: 1\n\ufeff---\nb: 2\n---\n\ufeffc: 3',
    [{ a: 1 }, { b: 2 }, { c: 3 }],
  ],
  ['tabs on blank lines and before comments', 'a: 1\n\t\n\t# c\nb: 2', [{ a: 1, b: 2 }]],
  ['lines that end in CR alone', 'a: 1\rb: 2', [{ a: 1, b: 2 }]],
  ['nothing', '', []],
])('reads %s', (_, text, values) => {
  expect(read(text)).toEqual(values);
});

test('each use of an alias is a copy', () => {
  const [{ a, b }] = read('a: &x {list: []}\nb: *x');
  a.list.push(1);
  expect(b).toEqual({ list: [] });
});

test.each([
  ['a:\n\tb: 1', 'line 2: a tab is used to indent'],
  ['a:\n    b: [1]\n  c: 2', 'line 3: the indentation matches nothing above'],
  ['a: 1\nb: echo x: y', 'line 2: unexpected ": " inside a value'],
  ['a: 1\nb:2\nc: 3', 'line 2: a key has no ": " after it'],
  ['a: 1\n- b', 'line 2: a list item where a key is expected'],
  ['a: 1\n---\nb: "open\nc: 1', 'line 3: a quote is never closed'],
  ['a: [1,\n2', 'line 1: a bracket is never closed'],
  ['a: "x" y', 'line 1: unexpected text after a value'],
  ['a: "C:\\dir"', 'line 1: \\d is not an escape'],
  ['a: {{ .Values.name }}', 'line 1: a key is a list or a mapping'],
  ['a: *missing', 'line 1: an alias (*) has no anchor'],
  ['a: &x [*x]', 'line 1: an alias (*) refers to the value that contains it'],
  ['a: * * * * *', 'line 1: "*" or "&" starts a value'],
  ['<<: 1', 'line 1: << merges something that is not a mapping'],
  ['a: .inf', 'line 1: JSON cannot hold'],
  ['a: !!int x', 'line 1: the value is not a valid !!int'],
  ['a: 9007199254740993', 'line 1: a number has too many digits'],
  ['{"a":\n9007199254740993}', 'line 2: a number has too many digits'],
  ['a: 1\nb: \x1b[0m', 'line 2: the invisible character U+001B'],
  ['--- a: 1', 'line 1: text follows a document marker'],
  ['a: 1\n...\nb: 2', 'line 3: text follows "..."'],
  ['  a: 1\nb: 2', 'line 2: text follows the end of the document'],
  ['{"a": 1}\n{"b": 1\n"c": 2}', 'line 3: not valid JSON'],
])('%j is refused with its line and cause', (text, message) => {
  expect(() => read(text)).toThrow(`f, ${message}`);
});

test.each([
  ['JSON', (depth) => nested(depth)],
  ['brackets', (depth) => `a: ${nested(depth - 1)}`],
  ['blocks', (depth) => `${'- '.repeat(depth)}a`],
  ['aliases', (depth) => `a: &a ${nested(50)}\nb: ${nested(depth - 51, '*a')}`],
])('%s may nest 100 deep and no more', (_, make) => {
  expect(read(make(100))).toHaveLength(1);
  expect(() => read(make(101))).toThrow('nested more than 100 deep');
  expect(() => read(make(100_000))).toThrow('nested more than 100 deep');
});

test('an error points at a no-break space', () => {
  const nextStep = expect.stringContaining('Line 1 has a no-break space');
  expect(() => read('a:\xa01\nb: 2')).toThrow(expect.objectContaining({ nextStep }));
});

test('runaway aliases are refused, and a template shared by 10,000 Jobs is not', () => {
  const levels = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`);
  expect(() => read(`a0: &a0 x\n${levels.join('\n')}`)).toThrow('aliases expand to too much');
  expect(() => read(`a: &a ${'x'.repeat(1e6)}\nb: [${'*a,'.repeat(1000)}]`)).toThrow('aliases expand to too much');
  const [{ items }] = read(
    `spec: &spec [${'{name: A, value: b},'.repeat(30)}]\nitems:\n${'- spec: *spec\n'.repeat(1e4)}`,
  );
  expect(items).toHaveLength(10_000);
});

test('a damaged document is read or refused, and never crashes the parser', async () => {
  const damaged = fc
    .tuple(fc.oneof(structured, fc.json()), fc.nat(200), fc.nat(5), fc.string({ maxLength: 3 }))
    .map(([text, at, cut, put]) => text.slice(0, at % text.length) + put + text.slice((at % text.length) + cut));
  const property = fc.property(damaged, (text) => {
    try {
      expect(read(text)).toBeInstanceOf(Array);
    } catch (error) {
      expect(error).toBeInstanceOf(UserError);
      expect(error.message).toMatch(/^f, line [1-9]\d*: /);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 5000 });
});

test('JSON reads the same when it goes through the YAML parser', async () => {
  const escaped = (value) => JSON.stringify(value).replace(/[\x7f-\uffff]/g, '_');
  const property = fc.property(jsonValue, (value) => {
    expect(JSON.stringify(read(`# YAML\n[${escaped(value)}]`))).toBe(JSON.stringify(read(`[${escaped(value)}]`)));
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test('toYaml lays out as kubectl does', () => {
  const value = {
    spec: { args: ['-c', 'a\nb\n', 'on', '1e3'], env: [{ name: 'A', value: '' }], no: {}, gone: undefined },
  };
  expect(toYaml(value)).toBe(`spec:
  args:
  - -c
  - |
    a
    b
  - "on"
  - "1e3"
  env:
  - name: A
    value: ""
  "no": {}
`);
});
