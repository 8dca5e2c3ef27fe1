import {
  isVariableName,
  ownValue,
  VARIABLE_NAME_RULE,
  type Environment,
  type Variables,
} from '../manifest/settings/variables.ts';
import { badLine, withUnixNewlines, type TextFile } from './read-file.ts';

const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', '"': '"', '\\': '\\', $: '$' };

/**
 * `K=V` lines as shells and dotenv libraries write them, with nothing expanded. Node's own `parseEnv` skips a bad line
 * in silence. Errors never quote a line, which may hold a secret.
 */
export function parseEnvFile({ name: file, text }: TextFile, environment: Environment): Variables {
  const variables: Variables = new Map();
  const lines = withUnixNewlines(text).split('\n');
  for (let index = 0; index < lines.length; index++) {
    const number = index + 1;
    const line = (lines[index] ?? '').trimStart().replace(/^export\s+(?=[^\s=])/, '');
    if (line === '' || line.startsWith('#')) continue;
    const equals = line.indexOf('=');
    const name = (equals < 0 ? line : line.slice(0, equals)).trim();
    if (!isVariableName(name)) throw badLine(file, number, 'this line is not NAME=VALUE', VARIABLE_NAME_RULE);

    let value = ownValue(environment, name);
    if (equals >= 0) {
      const written = line.slice(equals + 1);
      const quoted = /^\s*["']/.test(written) ? readQuoted(written.trimStart(), lines, index, file) : undefined;
      value = quoted?.value ?? (written.split(/\s#/, 1)[0] ?? '').trim();
      index = quoted?.lastIndex ?? index;
    }
    if (value === undefined) {
      throw badLine(
        file,
        number,
        'this line has no "=", and your environment has no such variable',
        'Write NAME=VALUE.',
      );
    }
    if (value.includes('\0'))
      throw badLine(file, number, `${name} holds a NUL character`, 'Send binary data with --upload.');
    variables.set(name, value);
  }
  return variables;
}

/** A quoted value may go on over several lines. Only double quotes know escapes. */
function readQuoted(
  start: string,
  lines: string[],
  firstIndex: number,
  file: string,
): { value: string; lastIndex: number } {
  const quote = start.charAt(0);
  const parts: string[] = [];
  for (let index = firstIndex; index < lines.length; index++) {
    const line = index === firstIndex ? start.slice(1) : (lines[index] ?? '');
    const end = closingQuote(line, quote);
    parts.push(line.slice(0, end));
    if (end === undefined) continue;
    if (!/^\s*(#.*)?$/s.test(line.slice(end + 1))) {
      throw badLine(file, index + 1, 'text follows the closing quote', 'Put the whole value in one pair of quotes.');
    }
    const raw = parts.join('\n');
    const value = quote === '"' ? raw.replace(/\\(.)/g, (whole, letter: string) => ESCAPES[letter] ?? whole) : raw;
    return { value, lastIndex: index };
  }
  throw badLine(file, firstIndex + 1, 'this quote is never closed', `End the value with ${quote}.`);
}

function closingQuote(line: string, quote: string): number | undefined {
  for (let at = 0; at < line.length; at++) {
    if (line[at] === quote) return at;
    if (line[at] === '\\' && quote === '"') at++;
  }
  return undefined;
}
