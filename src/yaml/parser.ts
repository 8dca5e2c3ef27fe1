// The npm parsers read YAML 1.2, which refuses the loosely indented brackets and quotes that kubectl takes.
import { oneOf, type Cursor } from './cursor.ts';
import type { Limits } from './limits.ts';
import { scanBlock, scanPlain, scanQuoted } from './scalars.ts';
import { Values, type Mapping, type Node } from './values.ts';

type Properties = { anchor?: string; tag?: string };
/** What stands before a block node: after `key:` no block can open on that line, but a list need not be indented. */
type Lead = 'key' | 'explicit' | 'item';

const NONE: Properties = {};
const NAME = /[\w-]+(?=[\s?:,\]}%@`])/y;
const TAG = /\S+/y;
const opensName = oneOf('&!*');
const cannotOpenKey = oneOf('[{|>#\n');
const endsFlowValue = oneOf(',:]}');
const ALIGN = 'Line it up with the entries beside it.';

/** Reads one document's structure, by the rules of the Go parser in kubectl. */
export class Parser {
  readonly #cursor: Cursor;
  readonly #limits: Limits;
  readonly #values: Values;

  constructor(cursor: Cursor, limits: Limits, keepsValues: boolean) {
    this.#cursor = cursor;
    this.#limits = limits;
    this.#values = new Values(cursor, limits, keepsValues);
  }

  document(): unknown {
    const root = this.#block(-1, 'item', NONE);
    this.#cursor.skipToToken();
    if (!this.#cursor.atEnd)
      this.#cursor.fail('text follows the end of the document', `${ALIGN} Or put --- before it.`);
    return this.#values.valueOf(root);
  }

  #block(indent: number, lead: Lead, outer: Properties): Node {
    const cursor = this.#cursor;
    cursor.skipToToken();
    const { at, column, opensLine } = cursor;
    const mayOpen = opensLine || lead !== 'key';
    if (mayOpen && cursor.atIndicator('-') && (column > indent || (column === indent && lead !== 'item'))) {
      return this.#anchored(outer, () => this.#sequence(column));
    }
    const isBlockText = cursor.char === '|' || cursor.char === '>';
    if (cursor.atEnd || (opensLine && column < indent + (isBlockText ? 0 : 1))) return this.#empty(outer);
    if (mayOpen && (cursor.atIndicator('?') || this.#atKey()))
      return this.#anchored(outer, () => this.#mapping(column));

    const properties = this.#properties(outer, false);
    if (cursor.at > at && cursor.opensLine) return this.#block(indent, lead, properties);
    if (cursor.char !== '|' && cursor.char !== '>') return this.#inline(indent, false, properties);
    return this.#anchored(properties, () => this.#values.scalar(scanBlock(cursor, indent), properties.tag));
  }

  #sequence(column: number): Node {
    const cursor = this.#cursor;
    const list: unknown[] = [];
    this.#limits.enter(cursor);
    do {
      cursor.at++;
      this.#values.append(list, this.#block(column, 'item', NONE));
    } while (this.#continues(column) && cursor.atIndicator('-'));
    this.#limits.leave();
    return { collection: list };
  }

  #mapping(column: number): Node {
    const cursor = this.#cursor;
    const mapping: Mapping = {};
    this.#limits.enter(cursor);
    do {
      const { at, lineStart } = cursor;
      if (cursor.atIndicator('?')) {
        cursor.at++;
        const key = this.#block(column, 'explicit', NONE);
        const hasValue = this.#continues(column) && cursor.atIndicator(':');
        if (hasValue) cursor.at++;
        this.#values.put(mapping, key, hasValue ? this.#block(column, 'explicit', NONE) : this.#empty(NONE), at);
        continue;
      }
      if (cursor.atIndicator('-')) cursor.fail('a list item stands among keys', ALIGN);
      const key = this.#inline(Infinity, false, this.#properties(NONE, false));
      cursor.skipSpaces();
      if (!cursor.atIndicator(':') || cursor.lineStart !== lineStart) {
        cursor.fail('a key has no ": " after it', 'Write it as "key: value", or indent it further.', at);
      }
      cursor.at++;
      this.#values.put(mapping, key, this.#block(column, 'key', NONE), at);
    } while (this.#continues(column));
    this.#limits.leave();
    return { collection: mapping };
  }

  /** Moves past the end of an entry, and says whether the next one stands in `column`. */
  #continues(column: number): boolean {
    const cursor = this.#cursor;
    cursor.skipToToken();
    if (!cursor.opensLine) {
      if (cursor.char !== ':') cursor.fail('text follows a finished value', 'Put the whole value in quotes.');
      cursor.fail('": " stands inside a value', 'Check the indentation, or put the value in quotes.');
    }
    if (cursor.column > column) cursor.fail('the indentation matches nothing above', ALIGN);
    return cursor.column === column;
  }

  /** Looks ahead for `key:`. Lists and mappings cannot be keys in JSON, so they are not looked past. */
  #atKey(): boolean {
    const cursor = this.#cursor;
    const { at, lineStart } = cursor;
    while (opensName(cursor.code)) {
      if (cursor.char === '!') this.#word(TAG);
      else this.#name();
      cursor.skipSpaces();
    }
    if (cursor.char === '"' || cursor.char === "'") scanQuoted(cursor);
    else if (!cannotOpenKey(cursor.code)) scanPlain(cursor, Infinity, false);
    cursor.skipSpaces();
    const isKey = cursor.lineStart === lineStart && cursor.atIndicator(':');
    cursor.at = at;
    cursor.lineStart = lineStart;
    return isKey;
  }

  #inline(indent: number, inFlow: boolean, properties: Properties): Node {
    const cursor = this.#cursor;
    const { anchor, tag } = properties;
    // A closure here would cost an allocation for every value.
    if (anchor !== undefined) return this.#values.anchor(anchor, this.#inline.bind(this, indent, inFlow, { tag }));
    switch (cursor.char) {
      case '*':
        return this.#values.alias(this.#name());
      case '[':
        return this.#flow([], ']');
      case '{':
        return this.#flow({}, '}');
      case '"':
      case "'":
        return this.#values.scalar(scanQuoted(cursor), tag);
      default:
        if (cursor.atEnd || (inFlow && endsFlowValue(cursor.code))) return this.#empty(properties);
        if (cursor.atIndicator('?')) cursor.fail('a value cannot start with "? "', 'Put the value in quotes.');
        return this.#values.scalar(scanPlain(cursor, indent, inFlow), tag);
    }
  }

  #flow(collection: Mapping | unknown[], closer: string): Node {
    const cursor = this.#cursor;
    const opensAt = cursor.at++;
    this.#limits.enter(cursor);
    for (cursor.skipToToken(true); cursor.char !== closer; cursor.skipToToken(true)) {
      if (cursor.char === ',') cursor.fail('a comma has no value before it', 'Remove the comma.');
      this.#flowEntry(collection);
      if (cursor.char === ',') cursor.at++;
      else if (cursor.atEnd) cursor.fail('a bracket is never closed', `Add the closing ${closer}.`, opensAt);
      else if (cursor.char !== closer) {
        const opened = `the bracket on line ${cursor.lineOf(opensAt)}`;
        cursor.fail(`"," or "${closer}" is missing`, `Close ${opened}, add a comma, or put the value in quotes.`);
      }
    }
    cursor.at++;
    this.#limits.leave();
    return { collection };
  }

  #flowEntry(collection: Mapping | unknown[]): void {
    const cursor = this.#cursor;
    const { at } = cursor;
    const isExplicit = cursor.char === '?';
    if (isExplicit) cursor.at++;
    const key = this.#flowNode();
    const hasValue = cursor.char === ':';
    const isList = Array.isArray(collection);
    if (isList && !hasValue && !isExplicit) return this.#values.append(collection, key);
    // In a list, `key: value` is a mapping of one entry.
    const mapping = isList ? {} : collection;
    if (isList) this.#limits.enter(cursor);
    if (hasValue) cursor.at++;
    this.#values.put(mapping, key, hasValue ? this.#flowNode() : this.#empty(NONE), at);
    if (!isList) return;
    this.#limits.leave();
    this.#values.append(collection, { collection: mapping });
  }

  #flowNode(): Node {
    this.#cursor.skipToToken(true);
    const node = this.#inline(-1, true, this.#properties(NONE, true));
    this.#cursor.skipToToken(true);
    return node;
  }

  /** Adds the anchor and tag at the cursor to those already read. In a block it stops at the end of the line. */
  #properties(known: Properties, inFlow: boolean): Properties {
    const cursor = this.#cursor;
    let properties = known;
    while (cursor.char === '&' || cursor.char === '!') {
      const kind = cursor.char === '&' ? 'anchor' : 'tag';
      if (properties[kind] !== undefined) cursor.fail(`a value has a second ${kind}`, 'Put the value in quotes.');
      properties = { ...properties, [kind]: kind === 'anchor' ? this.#name() : this.#word(TAG) };
      cursor.skipToToken(inFlow);
      if (cursor.opensLine && !inFlow) break;
    }
    return properties;
  }

  #name(): string {
    this.#cursor.at++;
    return this.#word(NAME);
  }

  #word(pattern: RegExp): string {
    const cursor = this.#cursor;
    pattern.lastIndex = cursor.at;
    const word = pattern.exec(cursor.text)?.[0];
    if (!word) return cursor.fail('"*" or "&" starts a value, but no name follows', 'Put the value in quotes.');
    cursor.at += word.length;
    return word;
  }

  #empty(properties: Properties): Node {
    const { at } = this.#cursor;
    return this.#anchored(properties, () =>
      this.#values.scalar({ style: 'plain', start: at, end: at }, properties.tag),
    );
  }

  #anchored({ anchor }: Properties, read: () => Node): Node {
    return anchor === undefined ? read() : this.#values.anchor(anchor, read);
  }
}
