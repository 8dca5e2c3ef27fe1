import { dirname, resolve } from 'node:path';
import { UserError } from '../../support/errors.ts';

/** One mapping in a kubeconfig. Fields are type-checked as they are read. Null and empty mean unset, as in Go. */
export class ConfigFields {
  readonly file: string;
  readonly #fieldPath: string;
  readonly #values: Record<string, unknown>;

  constructor(value: unknown, file: string, fieldPath = '') {
    this.file = file;
    this.#fieldPath = fieldPath;
    if (typeof (value ?? {}) !== 'object' || Array.isArray(value)) this.#throwWrongType('', 'a mapping');
    this.#values = (value ?? {}) as Record<string, unknown>;
  }

  get keys(): string[] {
    return Object.keys(this.#values);
  }

  raw(key: string): unknown {
    return this.#values[key] ?? undefined;
  }

  text(key: string): string | undefined {
    return this.#text(this.raw(key), key) || undefined;
  }

  /** Resolves a relative path against the kubeconfig's own directory. */
  path(key: string): string | undefined {
    const path = this.text(key);
    return path && resolve(dirname(this.file), path);
  }

  boolean(key: string): boolean {
    const value = this.raw(key) ?? false;
    return typeof value === 'boolean' ? value : this.#throwWrongType(key, 'true or false, without quotes');
  }

  strings(key: string): string[] {
    return this.#list(key).map((item, index) => this.#text(item, `${key}[${index}]`));
  }

  child(key: string): ConfigFields {
    return new ConfigFields(this.raw(key), this.file, this.#fieldPathOf(key));
  }

  children(key: string): ConfigFields[] {
    return this.#list(key).map(
      (item, index) => new ConfigFields(item, this.file, this.#fieldPathOf(`${key}[${index}]`)),
    );
  }

  #list(key: string): unknown[] {
    const value = this.raw(key) ?? [];
    return Array.isArray(value) ? value : this.#throwWrongType(key, 'a list');
  }

  #text(value: unknown, key: string): string {
    const text = value ?? '';
    return typeof text === 'string' ? text : this.#throwWrongType(key, 'a quoted string');
  }

  #fieldPathOf(key: string): string {
    return [this.#fieldPath, key].filter(Boolean).join('.');
  }

  #throwWrongType(key: string, expected: string): never {
    const fieldPath = this.#fieldPathOf(key);
    if (!fieldPath) throw new UserError(`${this.file} is not a kubeconfig`, { nextStep: 'Check the path.' });
    throw new UserError(`${this.file}: ${fieldPath} has the wrong type`, { nextStep: `Write it as ${expected}.` });
  }
}
