// The npm parsers read YAML 1.2, which refuses the loosely indented brackets and quotes that kubectl takes.
import { oneOf, type Scanner } from './scanner.ts';
import type { LimitChecker } from './limits.ts';
import { scanBlock, scanPlain, scanQuoted } from './scalars.ts';
import { ValueBuilder, type Mapping, type YamlNode } from './value-builder.ts';

type Properties = { anchor?: string; tag?: string };
/**
 * What precedes a block node. After `key:`, a nested block must start on a new line, but a list need not be indented.
 */
type BlockParent = 'key' | 'explicit' | 'item';

const NONE: Properties = {};
const NAME = /[\w-]+(?=[\s?:,\]}%@`])/y;
const TAG = /\S+/y;
const startsAnchorOrTag = oneOf('&!*');
const cannotStartKey = oneOf('[{|>#\n');
const endsFlowValue = oneOf(',:]}');
const ALIGN = 'Line it up with the entries beside it.';

/** Reads one document's structure, by the rules of the Go parser in kubectl. */
export class Parser {
  readonly #scanner: Scanner;
  readonly #limits: LimitChecker;
  readonly #values: ValueBuilder;

  constructor(scanner: Scanner, limits: LimitChecker, keepsValues: boolean, values?: ValueBuilder) {
    this.#scanner = scanner;
    this.#limits = limits;
    this.#values = values ?? new ValueBuilder(scanner, limits, keepsValues);
  }

  document(): unknown {
    this.#limits.values.add(this.#scanner);
    const root = this.#block(-1, 'item', NONE);
    this.#scanner.skipToToken();
    if (!this.#scanner.atEnd)
      this.#scanner.fail('text follows the end of the document', `${ALIGN} Or put --- before it.`);
    return this.#values.valueOf(root);
  }

  #block(indent: number, parent: BlockParent, outer: Properties): YamlNode {
    const scanner = this.#scanner;
    scanner.skipToToken();
    const { at, column, startsLine } = scanner;
    const mayStartBlock = startsLine || parent !== 'key';
    if (mayStartBlock && scanner.atIndicator('-') && (column > indent || (column === indent && parent !== 'item'))) {
      return this.#anchored(outer, () => this.#sequence(column));
    }
    const isBlockText = scanner.char === '|' || scanner.char === '>';
    if (scanner.atEnd || (startsLine && column < indent + (isBlockText ? 0 : 1))) return this.#empty(outer);
    if (mayStartBlock && (scanner.atIndicator('?') || this.#atKey()))
      return this.#anchored(outer, () => this.#mapping(column));

    const properties = this.#properties(outer, false);
    if (scanner.at > at && scanner.startsLine) return this.#block(indent, parent, properties);
    if (scanner.char !== '|' && scanner.char !== '>') return this.#inline(indent, false, properties);
    return this.#anchored(properties, () => this.#values.scalar(scanBlock(scanner, indent), properties.tag));
  }

  #sequence(column: number): YamlNode {
    const scanner = this.#scanner;
    const list: unknown[] = [];
    this.#limits.enter(scanner);
    do {
      scanner.at++;
      this.#values.append(list, this.#block(column, 'item', NONE));
    } while (this.#continues(column) && scanner.atIndicator('-'));
    this.#limits.leave();
    return { collection: list };
  }

  #mapping(column: number): YamlNode {
    const scanner = this.#scanner;
    const mapping: Mapping = {};
    this.#limits.enter(scanner);
    do {
      const { at, lineStart } = scanner;
      if (scanner.atIndicator('?')) {
        scanner.at++;
        const key = this.#block(column, 'explicit', NONE);
        const hasValue = this.#continues(column) && scanner.atIndicator(':');
        if (hasValue) scanner.at++;
        this.#values.put(mapping, key, hasValue ? this.#block(column, 'explicit', NONE) : this.#empty(NONE), at);
        continue;
      }
      if (scanner.atIndicator('-')) scanner.fail('a list item where a key is expected', ALIGN);
      const key = this.#inline(Infinity, false, this.#properties(NONE, false));
      scanner.skipSpaces();
      if (!scanner.atIndicator(':') || scanner.lineStart !== lineStart) {
        scanner.fail('a key has no ": " after it', 'Write it as "key: value", or indent it further.', at);
      }
      scanner.at++;
      this.#values.put(mapping, key, this.#block(column, 'key', NONE), at);
    } while (this.#continues(column));
    this.#limits.leave();
    return { collection: mapping };
  }

  /** Moves past the end of an entry. True if the next one starts in `column`. */
  #continues(column: number): boolean {
    const scanner = this.#scanner;
    scanner.skipToToken();
    if (!scanner.startsLine) {
      if (scanner.char !== ':') scanner.fail('unexpected text after a value', 'Put the whole value in quotes.');
      scanner.fail('unexpected ": " inside a value', 'Check the indentation, or put the value in quotes.');
    }
    if (scanner.column > column) scanner.fail('the indentation matches nothing above', ALIGN);
    return scanner.column === column;
  }

  /** Looks ahead for `key:`. It does not scan past a list or mapping, which cannot be a key in JSON. */
  #atKey(): boolean {
    const scanner = this.#scanner;
    const { at, lineStart } = scanner;
    while (startsAnchorOrTag(scanner.code)) {
      if (scanner.char === '!') this.#token(TAG);
      else this.#name();
      scanner.skipSpaces();
    }
    if (scanner.char === '"' || scanner.char === "'") scanQuoted(scanner);
    else if (!cannotStartKey(scanner.code)) scanPlain(scanner, Infinity, false);
    scanner.skipSpaces();
    const isKey = scanner.lineStart === lineStart && scanner.atIndicator(':');
    scanner.at = at;
    scanner.lineStart = lineStart;
    return isKey;
  }

  #inline(indent: number, inFlow: boolean, properties: Properties): YamlNode {
    const scanner = this.#scanner;
    const { anchor, tag } = properties;
    // A closure here would cost an allocation for every value.
    if (anchor !== undefined) return this.#values.anchor(anchor, this.#inline.bind(this, indent, inFlow, { tag }));
    switch (scanner.char) {
      case '*':
        return this.#values.alias(this.#name());
      case '[':
        return this.#flow([], ']');
      case '{':
        return this.#flow({}, '}');
      case '"':
      case "'":
        return this.#values.scalar(scanQuoted(scanner), tag);
      default:
        if (scanner.atEnd || (inFlow && endsFlowValue(scanner.code))) return this.#empty(properties);
        if (scanner.atIndicator('?')) scanner.fail('a value cannot start with "? "', 'Put the value in quotes.');
        return this.#values.scalar(scanPlain(scanner, indent, inFlow), tag);
    }
  }

  #flow(collection: Mapping | unknown[], closer: string): YamlNode {
    const scanner = this.#scanner;
    const opensAt = scanner.at++;
    this.#limits.enter(scanner);
    for (scanner.skipToToken(true); scanner.char !== closer; scanner.skipToToken(true)) {
      if (scanner.char === ',') scanner.fail('a comma has no value before it', 'Remove the comma.');
      this.#flowEntry(collection);
      if (scanner.char === ',') scanner.at++;
      else if (scanner.atEnd) scanner.fail('a bracket is never closed', `Add the closing ${closer}.`, opensAt);
      else if (scanner.char !== closer) {
        const opened = `the bracket on line ${scanner.lineOf(opensAt)}`;
        scanner.fail(`"," or "${closer}" is missing`, `Close ${opened}, add a comma, or put the value in quotes.`);
      }
    }
    scanner.at++;
    this.#limits.leave();
    return { collection };
  }

  #flowEntry(collection: Mapping | unknown[]): void {
    const scanner = this.#scanner;
    const { at } = scanner;
    const isExplicit = scanner.char === '?';
    if (isExplicit) scanner.at++;
    const key = this.#flowNode();
    const hasValue = scanner.char === ':';
    const isList = Array.isArray(collection);
    if (isList && !hasValue && !isExplicit) return this.#values.append(collection, key);
    // In a list, `key: value` is a mapping of one entry.
    const mapping = isList ? {} : collection;
    if (isList) this.#limits.enter(scanner);
    if (hasValue) scanner.at++;
    this.#values.put(mapping, key, hasValue ? this.#flowNode() : this.#empty(NONE), at);
    if (!isList) return;
    this.#limits.leave();
    this.#values.append(collection, { collection: mapping });
  }

  #flowNode(): YamlNode {
    this.#scanner.skipToToken(true);
    const node = this.#inline(-1, true, this.#properties(NONE, true));
    this.#scanner.skipToToken(true);
    return node;
  }

  /** Adds the anchor and tag at the scanner to those already read. In a block it stops at the end of the line. */
  #properties(known: Properties, inFlow: boolean): Properties {
    const scanner = this.#scanner;
    let properties = known;
    while (scanner.char === '&' || scanner.char === '!') {
      const kind = scanner.char === '&' ? 'anchor' : 'tag';
      if (properties[kind] !== undefined) scanner.fail(`a value has a second ${kind}`, 'Put the value in quotes.');
      properties = { ...properties, [kind]: kind === 'anchor' ? this.#name() : this.#token(TAG) };
      scanner.skipToToken(inFlow);
      if (scanner.startsLine && !inFlow) break;
    }
    return properties;
  }

  #name(): string {
    this.#scanner.at++;
    return this.#token(NAME);
  }

  #token(pattern: RegExp): string {
    const scanner = this.#scanner;
    pattern.lastIndex = scanner.at;
    const token = pattern.exec(scanner.text)?.[0];
    if (!token) return scanner.fail('"*" or "&" starts a value, but no name follows', 'Put the value in quotes.');
    scanner.at += token.length;
    return token;
  }

  #empty(properties: Properties): YamlNode {
    const { at } = this.#scanner;
    return this.#anchored(properties, () =>
      this.#values.scalar({ style: 'plain', start: at, end: at }, properties.tag),
    );
  }

  #anchored({ anchor }: Properties, read: () => YamlNode): YamlNode {
    return anchor === undefined ? read() : this.#values.anchor(anchor, read);
  }
}
