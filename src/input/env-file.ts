import { isEnvVarName, localValue, type Environment, type Variables } from '../manifest/settings/variables.ts';
import { badLine, linesOf, type TextLine, type TextFile } from './text-file.ts';

const MAX_VARIABLES = 10_000;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', '"': '"', '\\': '\\', $: '$' };

/**
 * Parses `K=V` lines in shell or dotenv style, without expanding variables. Node's `parseEnv` silently skips bad lines.
 * Without `environment`, a line must have its value. Errors never quote a line, because it may contain a secret.
 */
export function parseEnvFile({ name: file, text }: TextFile, environment: Environment | undefined): Variables {
  const variables: Variables = new Map();
  const lines = linesOf(text);
  for (const line of lines) {
    const refusal = (problem: string, nextStep: string): Error => badLine(file, line.number, problem, nextStep);
    const statement = line.text.trimStart().replace(/^export\s+(?=[^\s=])/, '');
    if (statement === '' || statement.startsWith('#')) continue;
    const equals = statement.indexOf('=');
    const name = (equals < 0 ? statement : statement.slice(0, equals)).trim();
    // Kubernetes allows these characters too, but here they mean a stray line, such as part of a key or a URL.
    if (!isEnvVarName(name) || /[\s"'/+]/.test(name)) {
      throw refusal('this line is not NAME=VALUE', 'Write the name in ASCII, without spaces, quotes, "/" or "+".');
    }

    if (equals < 0 && !environment) {
      throw refusal(
        'this line has no "=", and a project\'s file may not take a value from your environment',
        'Write NAME=VALUE.',
      );
    }
    const value =
      equals < 0
        ? localValue(environment ?? {}, name)
        : readValue({ ...line, text: statement.slice(equals + 1) }, lines, file);
    if (value === undefined) {
      throw refusal('this line has no "=", and your environment has no such variable', 'Write NAME=VALUE.');
    }
    variables.set(name, value);
    if (variables.size > MAX_VARIABLES) {
      throw refusal(`there are more than ${MAX_VARIABLES} variables`, 'Send the file with --upload instead.');
    }
  }
  return variables;
}

/** A quoted value may continue on the `following` lines. Escapes work only in double quotes. */
function readValue(first: TextLine, following: Iterator<TextLine, undefined>, file: string): string {
  const quote = /^\s*(["'])/.exec(first.text)?.[1];
  if (!quote) return (first.text.split(/\s#/, 1)[0] ?? '').trim();

  let raw = '';
  let line: TextLine | undefined = { ...first, text: first.text.trimStart().slice(1) };
  for (; line; line = following.next().value) {
    const end = closingQuote(line.text, quote);
    raw += end === undefined ? `${line.text}\n` : line.text.slice(0, end);
    if (end === undefined) continue;
    if (!/^\s*(#.*)?$/s.test(line.text.slice(end + 1))) {
      throw badLine(file, line.number, 'text follows the closing quote', 'Put the whole value in one pair of quotes.');
    }
    return quote === '"' ? raw.replace(/\\(.)/g, (whole, letter: string) => ESCAPES[letter] ?? whole) : raw;
  }
  throw badLine(file, first.number, 'this quote is never closed', `End the value with ${quote}.`);
}

function closingQuote(line: string, quote: string): number | undefined {
  for (let at = 0; at < line.length; at++) {
    if (line[at] === quote) return at;
    if (line[at] === '\\' && quote === '"') at++;
  }
  return undefined;
}
