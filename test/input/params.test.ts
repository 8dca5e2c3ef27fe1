import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseParams } from '../../src/input/params/params.ts';
import { withUnixNewlines } from '../../src/support/newlines.ts';
import { UserError } from '../../src/support/errors.ts';

const read = (text) => parseParams({ name: 'points', text: withUnixNewlines(text) });
const parse = (text) => read(text).points;
const POINTS = [
  { ID: '007', LR: '1e-4' },
  { ID: '8', LR: '0.10' },
];

test.each([
  'ID,LR\n007,1e-4\n8,0.10',
  'ID;LR\r\n007;1e-4\r\n;\r\n\r\n8;0.10\r\n',
  'ID\tLR\r007\t1e-4\r8\t"0.10"\r',
  ' ID , LR \n "007" , 1e-4\n8,\t0.10 \n',
  ',ID,LR,\n,007,1e-4,\n,8,0.10\n',
  'Sweep of May,\n\nID,LR\n007,1e-4\n8,0.10\n',
  'Rates, by Ann Lee\nID;LR\n007;1e-4\n8;0.10\n',
  '# exported, today\nID,LR\n007,1e-4\n8,0.10\n',
  'sep=|\nID|LR\n007|1e-4\n8|0.10\n',
  '[{"ID": "007", "LR": 1e-4},\n {"LR": 0.10, "ID": 8}]',
  '{"ID":"007","LR":1e-4}\r\n\r\n{"ID":8,"LR":0.10}\r\n',
])('%j reads as typed', (text) => {
  expect(parse(text)).toEqual(POINTS);
});

test.each([
  ['A;B\n0,5;"x;""y"" "', [{ A: '0,5', B: 'x;"y" ' }]],
  ['A,B\n"one\r\ntwo",5" disk', [{ A: 'one\ntwo', B: '5" disk' }]],
  [
    'A\tB\tC\n\t\t#fff\n"x"\t\ty',
    [
      { A: '', B: '', C: '#fff' },
      { A: 'x', B: '', C: 'y' },
    ],
  ],
  ['MODEL\nresnet\nvit', [{ MODEL: 'resnet' }, { MODEL: 'vit' }]],
  ['The models\n\nMODEL\nresnet\nvit', [{ MODEL: 'resnet' }, { MODEL: 'vit' }]],
  ['The rates\nLR\n0.1', [{ LR: '0.1' }]],
  ['A\n"x,y"\n', [{ A: 'x,y' }]],
  [
    'POOL,N\nmax,1\nsum,1',
    [
      { POOL: 'max', N: '1' },
      { POOL: 'sum', N: '1' },
    ],
  ],
  ['{"N": 12345678901234567890, "ON": true, "S": "a\\",:{"}', [{ N: '12345678901234567890', ON: 'true', S: 'a",:{' }]],
  ['[{"LAYERS": [1.0, {"a": 2}]}]', [{ LAYERS: '[1.0, {"a": 2}]' }]],
])('%j', (text, expected) => {
  expect(parse(text)).toEqual(expected);
});

test.each([
  ['', /holds no points/],
  ['A,B\n', /holds no points/],
  ['A,B\n"x\ny",1\n0,5,2', /line 4: this row has 3 cells, and the header on line 1 has 2/],
  ['A,B\n1,2\nTotal', /line 3: this row has 1 cell/],
  ['LR\n0,5', /line 2: this row has 2 cells/],
  ['MODELS\nresnet,vit\nbert,gpt', /line 2: this row has 2 cells, and line 1 names one column/],
  ['MODELS\nresnet\nbert,gpt\nvit,swin', /line 3: this row has 2 cells, and line 1 names one column/],
  ['MODELS\nresnet\n\nbert;gpt\nvit;swin', /line 4: this row has 2 cells, and line 1 names one column/],
  ['LAYERS\n64\nwide,deep\n1,2', /line 3: this row has 2 cells, and line 1 names one column/],
  ['MODEL,EPOCHS\nresnet,10\nvit,20\nTotal,30', /line 4: this looks like a row of totals/],
  ['LR;MODEL\n0,1;vit\n0,2;vit\nSum:;', /line 4: this looks like a row of totals/],
  ['SEED\n1\n2\nTOTAL', /line 4: this looks like a row of totals/],
  ['SEED,BS\n-,-\n1,16', /line 2: this looks like a row of units/],
  ['MODEL,TIME\n,(min)\nresnet,10', /line 2: this looks like a row of units/],
  ['learning rate,model\nfast,resnet\nslow,vit', /line 1: "learning rate" cannot be the name/],
  ['A title\nlearning rate;BS\n0.1;2', /line 2: "learning rate" cannot be the name/],
  ['my model\nresnet\nvit', /line 1: "my model" cannot be the name/],
  ['0.1,32\n0.2,64', /line 1: "0.1" cannot be the name/],
  ['Models\n\nMODEL\nresnet', /line 1: this line or line 3 could be the header/],
  ['A,A\n1,2', /line 1: the parameter "A" appears twice/],
  [',A,B\n0,1,2', /line 2: column 1 has a value and no name/],
  ['A,B\n1,2\nA,B\n3,4', /line 3: this row repeats the header/],
  ['A,B\n1,2\n3,"x\n4,5', /line 3: a quote .* is never closed/],
  ['[{"A": 1},\n{"B": 1}]', /line 2: only one of this point and the first has "A"/],
  ['{"A": 1, "A": 2}', /"A" appears twice/],
  ['{"A": 1}\n{"A": null}', /line 2: "A" is null/],
  ['{"A": 1}\n{"A": 007}', /line 2: the object that starts here is not JSON/],
  ['{"A": [1, 2], "B": [3]}', /could be one point or many/],
  ['[1, 2]', /"1" is not the start of an object/],
  ['[{"A": 1},\n{"A": 2}', /line 2: the file ends before a bracket is closed/],
  ['[{}]', /has no parameters/],
  ['{"A": "\\u0000"}', /NUL/],
])('%j is refused', (text, message) => {
  expect(() => parse(text)).toThrow(message);
});

test('the limits', () => {
  expect(parse(`A\n${'1\n'.repeat(10_000)}`)).toHaveLength(10_000);
  expect(() => parse(`A\n${'1\n'.repeat(10_001)}`)).toThrow(/more than 10000 points/);
  expect(() => parse('{"A":1}\n'.repeat(10_001))).toThrow(/more than 10000 points/);
  expect(() => parse(`A\n${','.repeat(300_000)}x`)).toThrow(/line 2: this row is longer/);
  expect(() => parse(`{"A":"${'x'.repeat(300_000)}"}`)).toThrow(/line 1: this row is longer/);
  expect(parse(`A;B\r\n1;\r\n${';\r\n'.repeat(1_000_000)}`)).toEqual([{ A: '1', B: '' }]);
  const wide = Array.from({ length: 200 }, (_, column) => `C${column}`).join();
  expect(() => parse(`${wide}\n${`${'1,'.repeat(199)}1\n`.repeat(5001)}`)).toThrow(/more than 1,000,000 values/);
  expect(() => parse(`{"A":${'['.repeat(100_000)}`)).toThrow(/nested more than 100/);
});

test.each([
  ['Sweep\n\nA,B\n1,2', /took line 3 as the header/],
  ['Sweep,\nA,B\n1,2', /took line 2 as the header/],
  ['Sweep,May\nA,B\n1,2', /if it is a title, remove it/],
  ['MODEL,RATE\n,m/s\nvit,1', /took line 2 as a point; if it holds units/],
  ['MODEL,N\na,1\nb,2\n,3', /took line 4 as a point; if it holds totals/],
])('a guess at the header of %j gets a notice', (text, notice) => {
  expect(read(text).notices).toEqual([expect.stringMatching(notice)]);
});

test('any table survives CSV with any separator, and JSON', async () => {
  const cell = fc.string({ unit: fc.constantFrom(...'0x,;\t" \n#{é\\') });
  const rows = fc.array(fc.record({ A: cell.map((text) => `0${text}`), B: cell }, { noNullPrototype: true }), {
    minLength: 1,
  });
  const property = fc.property(rows, fc.constantFrom(',', ';', '\t'), (points, separator) => {
    const lines = points.map(({ A, B }) => [A, B].map((text) => `"${text.replaceAll('"', '""')}"`).join(separator));
    expect(parse([`A${separator}B`, ...lines].join('\r\n'))).toEqual(points);
    expect(parse(JSON.stringify(points, null, 1))).toEqual(points);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test('any text is read or refused, and never a crash', async () => {
  const units = fc.constantFrom(...'A1,;\t"\n {}[]:\\#', '"A":', '{"A":1}', 'A,B\n');
  const property = fc.property(fc.string({ unit: units }), (text) => {
    try {
      parse(text);
    } catch (error) {
      expect(error).toBeInstanceOf(UserError);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 4000 });
});
