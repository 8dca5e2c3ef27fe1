import { expect, test } from 'vitest';
import { table } from '../../src/output/table.ts';

test.each([
  ['学習率', 6],
  ['👩‍👩‍👧', 2],
  ['🇨🇭', 2],
  ['e\u0301', 1],
  ['𝐱', 1],
  ['Жук', 3],
])('%s takes %i columns', (text, width) => {
  const [, line] = table([{ 'A HEADER': text, B: 'next' }]);
  expect(line).toBe(`${text}${' '.repeat(11 - width)}next`);
});

test('the last column is cut between characters, within the width', () => {
  const lines = table(
    [
      { A: 'a', B: '🎉'.repeat(20) },
      { A: 'b', B: '学'.repeat(11) },
    ],
    { width: 26, noHeaders: true },
  );
  expect(lines).toEqual([`a   ${'🎉'.repeat(10)}…`, `b   ${'学'.repeat(11)}`]);
});
