import { dirname, resolve } from 'node:path';
import { UserError } from '../../support/errors.ts';

/** A mapping of a kubeconfig, whose fields are checked as they are read. Null and empty mean absent, as in Go. */
export class Fields {
  readonly file: string;
  readonly #place: string;
  readonly #values: Record<string, unknown>;

  constructor(value: unknown, file: string, place = '') {
    this.file = file;
    this.#place = place;
    if (typeof (value ?? {}) !== 'object' || Array.isArray(value)) this.#refuse('', 'a mapping');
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

  /** Relative to the folder of the file that names it. */
  path(key: string): string | undefined {
    const path = this.text(key);
    return path && resolve(dirname(this.file), path);
  }

  isOn(key: string): boolean {
    const value = this.raw(key) ?? false;
    return typeof value === 'boolean' ? value : this.#refuse(key, 'true or false, without quotes');
  }

  texts(key: string): string[] {
    return this.#list(key).map((item, index) => this.#text(item, `${key}[${index}]`));
  }

  child(key: string): Fields {
    return new Fields(this.raw(key), this.file, this.#placeOf(key));
  }

  children(key: string): Fields[] {
    return this.#list(key).map((item, index) => new Fields(item, this.file, this.#placeOf(`${key}[${index}]`)));
  }

  #list(key: string): unknown[] {
    const value = this.raw(key) ?? [];
    return Array.isArray(value) ? value : this.#refuse(key, 'a list');
  }

  #text(value: unknown, key: string): string {
    const text = value ?? '';
    return typeof text === 'string' ? text : this.#refuse(key, 'text in quotes');
  }

  #placeOf(key: string): string {
    return [this.#place, key].filter(Boolean).join('.');
  }

  #refuse(key: string, expected: string): never {
    const place = this.#placeOf(key);
    if (!place) throw new UserError(`${this.file} is not a kubeconfig`, { nextStep: 'Check the path.' });
    throw new UserError(`${this.file}: ${place} has the wrong type`, { nextStep: `Write it as ${expected}.` });
  }
}
