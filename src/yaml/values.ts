import type { Cursor } from './cursor.ts';
import { MAX_ANCHORS, refuseLongNumber, type Extent, type Limits } from './limits.ts';
import { keyText, resolvePlain, resolveTagged, type Resolved } from './resolve.ts';
import { scalarText, type Scalar } from './scalars.ts';

export type Mapping = Record<string, unknown>;

/** A scalar stays unresolved until its place is known, since keys and values are read differently. */
export type Node = { scalar: Scalar; tag: string | undefined } | { collection: Mapping | unknown[] };

/** Builds a document's values. Unless it `keeps` them, it only holds the document against the limits. */
export class Values {
  readonly #cursor: Cursor;
  readonly #limits: Limits;
  readonly #keeps: boolean;
  #anchors: Map<string, (Extent & { value: Node }) | undefined> | undefined;

  constructor(cursor: Cursor, limits: Limits, keeps: boolean) {
    this.#cursor = cursor;
    this.#limits = limits;
    this.#keeps = keeps;
  }

  scalar(scalar: Scalar, tag: string | undefined): Node {
    this.#limits.countScalar(scalar.end - scalar.start);
    return { scalar, tag };
  }

  anchor(name: string, read: () => Node): Node {
    const anchors = (this.#anchors ??= new Map());
    anchors.set(name, undefined);
    if (anchors.size > MAX_ANCHORS) this.#cursor.fail(`more than ${MAX_ANCHORS} anchors`, 'Split the document.');
    const measured = this.#limits.measure(read);
    // Of two anchors of one name the later counts, even where it stands inside the first.
    if (!anchors.get(name)) anchors.set(name, measured);
    return measured.value;
  }

  /** A copy, so that a later change to one use leaves the others alone. */
  alias(name: string): Node {
    const anchored = this.#anchors?.get(name);
    if (!anchored) {
      const problem = this.#anchors?.has(name) ? 'stands inside its own anchor' : 'has no anchor before it';
      // The name is left out, since it may be a password that starts with a star.
      return this.#cursor.fail(`an alias (*) ${problem}`, 'If it is text, put it in quotes.');
    }
    this.#limits.countAlias(anchored, this.#cursor);
    const node = anchored.value;
    return 'collection' in node && this.#keeps ? { collection: structuredClone(node.collection) } : node;
  }

  append(list: unknown[], item: Node): void {
    if (this.#keeps) list.push(this.valueOf(item));
  }

  /** The last of equal keys wins, and `<<` overwrites the keys before it. */
  put(mapping: Mapping, key: Node, value: Node, keyAt: number): void {
    if (!this.#keeps) return;
    if ('collection' in key) {
      this.#cursor.fail('a key is a list or a mapping', 'Fill in any {{ template }}, or put it in quotes.', keyAt);
    }
    const text = scalarText(this.#cursor, key.scalar);
    const isMerge = text === '<<' && (key.tag ? key.tag === '!!merge' : key.scalar.style === 'plain');
    if (isMerge) return this.#merge(mapping, this.valueOf(value), keyAt);
    const name = this.#resolve(text, key);
    if (name === null) this.#cursor.fail('a key is empty or null', 'Put it in quotes.', keyAt);
    define(mapping, keyText(name, text), this.valueOf(value));
  }

  valueOf(node: Node): unknown {
    if (!this.#keeps) return null;
    if ('collection' in node) return node.collection;
    const value = this.#resolve(scalarText(this.#cursor, node.scalar), node);
    if (typeof value === 'bigint') refuseLongNumber(this.#cursor, node.scalar.start);
    if (typeof value === 'number' && !Number.isFinite(value)) {
      this.#cursor.fail(`JSON cannot hold the number ${value}`, 'Put it in quotes.', node.scalar.start);
    }
    return value;
  }

  #resolve(text: string, { scalar, tag }: Extract<Node, { scalar: Scalar }>): Resolved {
    if (tag === undefined) return scalar.style === 'plain' ? resolvePlain(text) : text;
    const value = resolveTagged(text, tag);
    return value === undefined ? this.#cursor.fail(`the value is no ${tag}`, 'Remove the tag.', scalar.start) : value;
  }

  #merge(mapping: Mapping, merged: unknown, at: number): void {
    for (const source of Array.isArray(merged) ? merged.toReversed() : [merged]) {
      if (typeof source !== 'object' || source === null || Array.isArray(source)) {
        this.#cursor.fail('<< merges something that is not a mapping', 'Give it a mapping, or a list of them.', at);
      }
      for (const [key, value] of Object.entries(source as Mapping)) define(mapping, key, value);
    }
  }
}

function define(mapping: Mapping, key: string, value: unknown): void {
  if (key !== '__proto__') mapping[key] = value;
  else Object.defineProperty(mapping, key, { value, enumerable: true, writable: true, configurable: true });
}
