import type { Scanner } from './scanner.ts';
import { MAX_ANCHORS, refuseLongNumber, type AliasCost, type LimitChecker } from './limits.ts';
import { keyText, resolvePlain, resolveTagged, type Resolved } from './resolve.ts';
import { scalarText, type Scalar } from './scalars.ts';

export type Mapping = Record<string, unknown>;

/** A scalar stays unresolved until it is known to be a key or a value, since the two resolve differently. */
export type YamlNode = { scalar: Scalar; tag: string | undefined } | { collection: Mapping | unknown[] };

/** Builds a document's values. Without `keepsValues`, it only checks the limits. */
export class ValueBuilder {
  readonly #scanner: Scanner;
  readonly #limits: LimitChecker;
  readonly #keepsValues: boolean;
  #anchors: Map<string, (AliasCost & { value: YamlNode }) | undefined> | undefined;

  constructor(scanner: Scanner, limits: LimitChecker, keepsValues: boolean) {
    this.#scanner = scanner;
    this.#limits = limits;
    this.#keepsValues = keepsValues;
  }

  scalar(scalar: Scalar, tag: string | undefined): YamlNode {
    this.#limits.countScalar(scalar.end - scalar.start);
    return { scalar, tag };
  }

  anchor(name: string, read: () => YamlNode): YamlNode {
    const anchors = (this.#anchors ??= new Map());
    anchors.set(name, undefined);
    if (anchors.size > MAX_ANCHORS) this.#scanner.fail(`more than ${MAX_ANCHORS} anchors`, 'Split the document.');
    const measured = this.#limits.measure(read);
    // If two anchors share a name the later one wins, even when it is nested in the first.
    if (!anchors.get(name)) anchors.set(name, measured);
    return measured.value;
  }

  /** A copy, so that a later change to one use leaves the others alone. */
  alias(name: string): YamlNode {
    const anchored = this.#anchors?.get(name);
    if (!anchored) {
      const problem = this.#anchors?.has(name) ? 'refers to the value that contains it' : 'has no anchor before it';
      // The name is left out, since it may be a password that starts with a star.
      return this.#scanner.fail(`an alias (*) ${problem}`, 'If it is text, put it in quotes.');
    }
    this.#limits.countAlias(anchored, this.#scanner);
    const node = anchored.value;
    return 'collection' in node && this.#keepsValues ? { collection: structuredClone(node.collection) } : node;
  }

  append(list: unknown[], item: YamlNode): void {
    this.#limits.values.add(this.#scanner);
    if (this.#keepsValues) list.push(this.valueOf(item));
  }

  /** The last of equal keys wins, and `<<` overwrites the keys before it. */
  put(mapping: Mapping, key: YamlNode, value: YamlNode, keyAt: number): void {
    this.#limits.values.add(this.#scanner);
    if (!this.#keepsValues) return;
    if ('collection' in key) {
      this.#scanner.fail('a key is a list or a mapping', 'Fill in any {{ template }}, or put it in quotes.', keyAt);
    }
    const text = scalarText(this.#scanner, key.scalar);
    const isMerge = text === '<<' && (key.tag ? key.tag === '!!merge' : key.scalar.style === 'plain');
    if (isMerge) return this.#merge(mapping, this.valueOf(value), keyAt);
    const name = this.#resolve(text, key);
    if (name === null) this.#scanner.fail('a key is empty or null', 'Put it in quotes.', keyAt);
    define(mapping, keyText(name, text), this.valueOf(value));
  }

  valueOf(node: YamlNode): unknown {
    if (!this.#keepsValues) return null;
    if ('collection' in node) return node.collection;
    const value = this.#resolve(scalarText(this.#scanner, node.scalar), node);
    if (typeof value === 'bigint') refuseLongNumber(this.#scanner, node.scalar.start);
    if (typeof value === 'number' && !Number.isFinite(value)) {
      this.#scanner.fail(`JSON cannot hold the number ${value}`, 'Put it in quotes.', node.scalar.start);
    }
    return value;
  }

  #resolve(text: string, { scalar, tag }: Extract<YamlNode, { scalar: Scalar }>): Resolved {
    if (tag === undefined) return scalar.style === 'plain' ? resolvePlain(text) : text;
    const value = resolveTagged(text, tag);
    return value === undefined
      ? this.#scanner.fail(`the value is not a valid ${tag}`, 'Remove the tag.', scalar.start)
      : value;
  }

  #merge(mapping: Mapping, merged: unknown, at: number): void {
    for (const source of Array.isArray(merged) ? merged.toReversed() : [merged]) {
      if (typeof source !== 'object' || source === null || Array.isArray(source)) {
        this.#scanner.fail('<< merges something that is not a mapping', 'Give it a mapping, or a list of them.', at);
      }
      for (const [key, value] of Object.entries(source as Mapping)) define(mapping, key, value);
    }
  }
}

function define(mapping: Mapping, key: string, value: unknown): void {
  if (key !== '__proto__') mapping[key] = value;
  else Object.defineProperty(mapping, key, { value, enumerable: true, writable: true, configurable: true });
}
