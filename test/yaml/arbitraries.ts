import * as fc from 'fast-check';

const joined = (parts, maxLength) =>
  fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength, size: 'max' }).map((chosen) => chosen.join(''));

export const numberLike = joined([...'0011789__..+-eExXoObBf:', '0x', '0b', '1000000', '.inf', '.nan'], 6);

// prettier-ignore
const TOKENS = [
  'a', 'b', 'c d', 'a: ', 'b: ', 'c:', '1', 'no', '~', ' ', ' ', '\n', '\n', '\n ', '\n  ', '\n  ', '\n    ', '- ', '- ', '-',
  '? ', '?', ': ', ':', ',', ', ', '[', ']', '{', '}', '[a, b]', '{a: b}', '"', "'", '"q"', "'s'", '\\', '\\n', '#', ' # c',
  '|', '>', '|\n  ', '>\n  ', '|-\n ', '>+\n  ', '|2\n', '&x ', '&y', '*x', '*x ', '*y', '<<: ', '!!str ', '!t ', '!!int ',
  '\t', '\r\n', 'é', '%', '@',
];

/** Mostly invalid YAML. The valid cases are unusual ones. */
export const tokenSoup = joined(TOKENS, 12).map((text) => `w: &x {k: 1}\nv: ${text}`);

const word = fc.oneof(fc.constantFrom('a', 'b c', 'yes', 'null', 'x:y', 'a#b', '-z', '日本', '2026-01-31'), numberLike);
const lines = joined(['one', 'two words', ' ', '  ', '\n', '\n', '\n\n', '\t', '# no comment', 'k: v'], 8);
const indented = (text, width) => text.replaceAll('\n', `\n${' '.repeat(width)}`);

const { block } = fc.letrec((tie) => ({
  flow: fc.oneof(
    { maxDepth: 3 },
    word,
    lines.map((text) => `'${text}'`),
    joined(['a', ' ', '\n', '\\\n', '\\t', '\\x41', '\\u00e9', '\\"', '\\ ', '\\\\', "'"], 6).map(
      (text) => `"${text}"`,
    ),
    fc.constant('*x'),
    fc
      .tuple(fc.array(tie('flow'), { maxLength: 3 }), fc.constantFrom(',', ', ', ',\n', ' # c\n,'))
      .map(([items, comma]) => `[${items.join(comma)}\n]`),
    fc.array(fc.tuple(word, tie('flow')), { maxLength: 3 }).map((all) => `{${all.map((pair) => pair.join(': '))}}`),
  ),
  block: fc.oneof(
    { maxDepth: 4 },
    tie('flow'),
    fc
      .tuple(fc.constantFrom('|', '>', '|-', '>-', '|+', '>+', '|1', '>2-', '| # c'), lines)
      .map(([header, text]) => indented(`${header}\n${text}`, 2)),
    fc
      .tuple(fc.array(tie('block'), { minLength: 1, maxLength: 3 }), fc.nat(3), fc.constantFrom('', '&x', '# c'))
      .map(([items, width, lead]) => lead + indented(items.map((item) => `\n- ${indented(item, 1)}`).join(''), width)),
    fc
      .tuple(
        fc.array(fc.tuple(fc.oneof(word, fc.constant('<<')), tie('block')), { minLength: 1, maxLength: 3 }),
        fc.nat(3),
      )
      .map(([entries, width]) => indented(entries.map((entry) => `\n${entry.join(': ')}`).join(''), width + 1)),
  ),
}));

/** Mostly valid, and nested. */
export const structured = block.map((text) => `w: &x {a: 1, k: 2}\nv: ${text}`);

const awkwardText = fc.oneof(
  fc.string({ unit: 'binary', maxLength: 5 }),
  numberLike,
  joined([...TOKENS, '---', '...', '<<', '=', 'y', 'Off', '\x85', '\u2028', '\ufeff', '\x7f', '\xa0', '__proto__'], 4),
);

export const { jsonValue } = fc.letrec((tie) => ({
  jsonValue: fc.oneof(
    { maxDepth: 4 },
    awkwardText,
    fc.oneof(fc.integer(), fc.constantFrom(true, false, null, '', 0.5, 1e-7, 1e21)),
    fc.array(tie('jsonValue'), { maxLength: 3 }),
    fc.array(fc.tuple(awkwardText, tie('jsonValue')), { maxLength: 3 }).map(Object.fromEntries),
  ),
}));
