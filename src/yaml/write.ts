import { resolvePlain } from './resolve.ts';

const PLAIN = /^(?:[\p{L}\p{N}/_$(.]|-(?!--)(?=\S))[\p{L}\p{N}\p{M}\p{P}\p{S} ]*$/u;
/** YAML syntax, and also dates, `12:30` and `1e999`, which kubectl reads as strings but other parsers do not. */
const NEEDS_QUOTES = /: | #|[: ]$|^\.\.\.|^\d{4}-\d\d?-\d|^[-+.\d][\d_:.eE+-]*$/;
/** Characters that YAML forbids and `JSON.stringify` does not escape. */
const UNPRINTABLE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;
const NOT_FOR_A_BLOCK = /[^\P{C}\n\t]|[\u2028\u2029]|^\s|[ \t]\n|[ \t]$|\n\n$/u;
/** The Go parser looks no further than 1,024 characters for a key's colon. */
const MAX_PLAIN_KEY_LENGTH = 1000;
/** A block repeats its indentation on every line, which at worst multiplies its length. */
const MAX_BLOCK_LENGTH = 2 ** 25;

/** One document, laid out as `kubectl get -o yaml` does, that kubectl reads back as `value`. */
export function toYaml(value: unknown): string {
  return `${render(value, '')}\n`;
}

/** The first line is not indented: it continues the caller's. */
function render(value: unknown, indent: string): string {
  if (typeof value === 'string') return text(value, indent || '  ');
  if (typeof value !== 'object' || value === null) return JSON.stringify(value ?? null);
  if (Array.isArray(value)) return value.map((item) => `- ${render(item, `${indent}  `)}`).join(`\n${indent}`) || '[]';
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return entries.map(([key, item]) => entry(key, item, indent)).join(`\n${indent}`) || '{}';
}

function entry(key: string, value: unknown, indent: string): string {
  const name = oneLine(key);
  const prefix = name.length > MAX_PLAIN_KEY_LENGTH ? `? ${name}\n${indent}:` : `${name}:`;
  const inner = Array.isArray(value) ? indent : `${indent}  `;
  const rendered = render(value, inner);
  const isBlock = typeof value === 'object' && !['null', '[]', '{}'].includes(rendered);
  return isBlock ? `${prefix}\n${inner}${rendered}` : `${prefix} ${rendered}`;
}

function text(value: string, indent: string): string {
  if (value.length * indent.length > MAX_BLOCK_LENGTH) return oneLine(value);
  if (!value.includes('\n') || NOT_FOR_A_BLOCK.test(value)) return oneLine(value);
  const lines = value.replace(/\n$/, '').replace(/^(?=.)/gm, indent);
  return `${value.endsWith('\n') ? '|' : '|-'}\n${lines}`;
}

function oneLine(value: string): string {
  if (PLAIN.test(value) && !NEEDS_QUOTES.test(value) && resolvePlain(value) === value) return value;
  return JSON.stringify(value).replace(UNPRINTABLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
