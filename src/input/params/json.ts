import { MAX_JOBS } from '../../manifest/plan.ts';
import { MAX_DEPTH } from '../../yaml/limits.ts';
import { badLine, type TextFile } from '../text-file.ts';
import { checkNames, MAX_CELLS, MAX_ROW_LENGTH, rowTooLong, tooManyCells, tooManyRows, type ParamRow } from './rows.ts';

const FORM = 'Write a list of objects, or one object a line, such as {"LR": 0.1}.';

/** An object's source text, and the offsets of its top-level colons and commas. */
type ObjectSource = { line: number; text: string; separators: number[] };

/**
 * Reads a list of objects, or JSON Lines. Values other than strings keep their source text: `1.10`, `1e-4`, `[1, 2]`.
 */
export function jsonRows(file: TextFile): ParamRow[] {
  const objects = findObjects(file);
  // A value has a colon before it, and a comma after it.
  if (objects.reduce((sum, { separators }) => sum + separators.length / 2, 0) > MAX_CELLS)
    throw tooManyCells(file.name);
  const rows = objects.map((object) => toRow(object, file.name));
  const [first] = rows;
  if (!first) return [];
  if (
    !isList(file.text) &&
    objects.length === 1 &&
    objects.flatMap(keysAndValues).some((piece) => piece.startsWith('['))
  ) {
    throw badLine(
      file.name,
      first.line,
      'one object that holds lists could be one point or many',
      `${FORM} For every combination, use --matrix.`,
    );
  }
  for (const { line, params } of rows) {
    const missing = Object.keys({ ...first.params, ...params }).find(
      (name) => Object.hasOwn(params, name) !== Object.hasOwn(first.params, name),
    );
    if (missing) {
      throw badLine(
        file.name,
        line,
        `only one of this point and the first has "${missing}"`,
        'Give every point the same parameters.',
      );
    }
  }
  return rows;
}

function toRow(object: ObjectSource, file: string): ParamRow {
  const { line, text } = object;
  try {
    JSON.parse(text);
  } catch (cause) {
    throw badLine(
      file,
      line,
      `the object that starts here is not JSON: ${(cause as Error).message.replace(/ in JSON at .*/, '')}`,
      FORM,
    );
  }
  const pieces = keysAndValues(object);
  if (pieces.length < 2) throw badLine(file, line, 'this point has no parameters', FORM);
  const names = pieces.filter((_, index) => index % 2 === 0).map((piece) => JSON.parse(piece) as string);
  checkNames(names, file, line);
  const pairs = names.map((name, index) => {
    const typed = pieces[2 * index + 1] ?? '';
    if (typed === 'null') {
      throw badLine(file, line, `"${name}" is null`, 'Write "" for an empty value, or "null" for that word.');
    }
    return [name, typed.startsWith('"') ? (JSON.parse(typed) as string) : typed] as const;
  });
  return { line, params: Object.fromEntries(pairs) };
}

/** The source text of the keys and values, alternating. */
function keysAndValues({ text, separators }: ObjectSource): string[] {
  return [0, ...separators].map((start, index) => text.slice(start + 1, separators[index] ?? -1).trim());
}

const isList = (text: string): boolean => text.trimStart().startsWith('[');

/** `JSON.parse` gives no line numbers, silently drops a duplicate key, and would load all of an oversized file. */
function findObjects({ name, text }: TextFile): ObjectSource[] {
  const objects: ObjectSource[] = [];
  let brackets = '';
  let open: { start: number; line: number; separators: number[] } | undefined;
  for (let at = 0, line = 1, depth = 0; at < text.length; at++) {
    const character = text.charAt(at);
    if (open && at - open.start > MAX_ROW_LENGTH) throw rowTooLong(name, open.line);
    if (character === '\n') line++;
    else if (!open && character !== '{') {
      if (character === ',' || character.trim() === '') continue;
      brackets += character;
      if (!isList(text) || !'[]'.startsWith(brackets)) {
        throw badLine(name, line, `"${character}" is not the start of an object`, FORM);
      }
    } else if (character === '"') at = endOfString(text, at);
    else if (character === '{' || character === '[') {
      open ??= { start: at, line, separators: [] };
      if (++depth > MAX_DEPTH) throw badLine(name, line, `this is nested more than ${MAX_DEPTH} deep`, FORM);
    } else if (open && depth === 1 && (character === ':' || character === ',')) open.separators.push(at - open.start);
    else if (open && (character === '}' || character === ']') && --depth === 0) {
      if (objects.push({ ...open, text: text.slice(open.start, at + 1) }) > MAX_JOBS) throw tooManyRows(name);
      open = undefined;
    }
  }
  if (open || brackets === '[') {
    throw badLine(
      name,
      open?.line ?? objects.at(-1)?.line ?? 1,
      'the file ends before a bracket is closed',
      'Check that it was saved whole.',
    );
  }
  return objects;
}

/** A string that is still open at the end of its line is left for `JSON.parse` to report. */
function endOfString(text: string, start: number): number {
  let at = start + 1;
  while (at < text.length && text[at] !== '"' && text[at] !== '\n') at += text[at] === '\\' ? 2 : 1;
  return text[at] === '\n' ? at - 1 : at;
}
