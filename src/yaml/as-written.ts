import { UserError } from '../support/errors.ts';
import { LimitChecker } from './limits.ts';
import { Parser } from './parser.ts';
import { documentScanners } from './read.ts';
import { scalarText } from './scalars.ts';
import type { Scanner } from './scanner.ts';
import { ValueBuilder, type Mapping, type YamlNode } from './value-builder.ts';

/** A value whose scalars keep their text, so `007` and `no` are neither 7 nor false. */
export type WrittenValue =
  | { kind: 'scalar'; text: string; isPlain: boolean; offset: number }
  | { kind: 'list'; items: WrittenValue[] }
  | { kind: 'mapping'; fields: WrittenField[] };

export type WrittenField = { key: string; offset: number; value: WrittenValue; isMerged?: true };

/** The one document of a file, and the line of an offset in it. Undefined if the file holds nothing. */
export function parseAsWritten(
  text: string,
  file: string,
): { root: WrittenValue; lineOf: (offset: number) => number } | undefined {
  const [scanner, second] = documentScanners(text, file);
  if (second)
    throw new UserError(`${file} holds more than one document`, { nextStep: 'Remove the "---" between them.' });
  if (!scanner) return undefined;
  const limits = new LimitChecker();
  const root = new Parser(scanner, limits, true, new TextBuilder(scanner, limits)).document() as WrittenValue;
  return { root, lineOf: (offset) => scanner.lineOf(offset) };
}

class TextBuilder extends ValueBuilder {
  readonly #scanner: Scanner;

  constructor(scanner: Scanner, limits: LimitChecker) {
    super(scanner, limits, true);
    this.#scanner = scanner;
  }

  override valueOf(node: YamlNode): WrittenValue {
    if ('scalar' in node) {
      const { scalar, tag } = node;
      const isPlain = scalar.style === 'plain' && tag === undefined;
      return { kind: 'scalar', text: scalarText(this.#scanner, scalar), isPlain, offset: scalar.start };
    }
    return Array.isArray(node.collection)
      ? { kind: 'list', items: node.collection as WrittenValue[] }
      : { kind: 'mapping', fields: Object.values(node.collection) as WrittenField[] };
  }

  override put(mapping: Mapping, keyNode: YamlNode, valueNode: YamlNode, offset: number): void {
    const [key, value] = [this.valueOf(keyNode), this.valueOf(valueNode)];
    if (key.kind !== 'scalar') this.#scanner.fail('a key is a list or a mapping', 'Put the value in quotes.', offset);
    if (key.text === '<<' && key.isPlain) return this.#mergeInto(mapping, value, offset);
    const earlier = mapping[slotOf(key.text)] as WrittenField | undefined;
    if (earlier && !earlier.isMerged) this.#scanner.fail(`"${key.text}" is given twice`, 'Keep one of them.', offset);
    mapping[slotOf(key.text)] = { key: key.text, offset, value } satisfies WrittenField;
  }

  #mergeInto(mapping: Mapping, merged: WrittenValue, offset: number): void {
    for (const source of merged.kind === 'list' ? merged.items : [merged]) {
      if (source.kind !== 'mapping') {
        this.#scanner.fail(
          '<< merges something that is not a mapping',
          'Give it a mapping, or a list of them.',
          offset,
        );
      }
      for (const field of source.fields) mapping[slotOf(field.key)] ??= { ...field, isMerged: true };
    }
  }
}

/** The prefix keeps numeric keys in their order, and makes `__proto__` an ordinary one. */
const slotOf = (key: string): string => `:${key}`;
