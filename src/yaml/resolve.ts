/** What a scalar means to Go's YAML 1.1 reader. Whole numbers too long for a double are bigints. */
export type Resolved = string | number | bigint | boolean | null;

const KEYWORDS = new Map<string, Resolved>([
  ...spellings('y Y yes Yes YES true True TRUE on On ON', true),
  ...spellings('n N no No NO false False FALSE off Off OFF', false),
  ...spellings(' ~ null Null NULL', null),
  ...spellings('.nan .NaN .NAN', NaN),
  ...spellings('.inf .Inf .INF +.inf +.Inf +.INF', Infinity),
  ...spellings('-.inf -.Inf -.INF', -Infinity),
]);
const MAX_KEYWORD_LENGTH = 5;
const INTEGER = /^([-+]?)(0[xX][\da-fA-F]+|0[bB][01]+|0[oO]?[0-7]+|0|[1-9]\d{0,19})$/;
const FLOAT = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?$/;
const STRAY_UNDERSCORE = /\D_|_\D|_$/;

/** Dates and base 60 (`12:30`) stay text. */
export function resolvePlain(text: string): Resolved {
  const keyword = text.length <= MAX_KEYWORD_LENGTH ? KEYWORDS.get(text) : undefined;
  if (keyword !== undefined) return keyword;
  if (!'0123456789+-.'.includes(text.charAt(0))) return text;
  if (text.startsWith('.') && STRAY_UNDERSCORE.test(text)) return text;
  const digits = text.replaceAll('_', '');
  const integer = wholeNumber(digits);
  if (integer !== undefined) return isExact(integer) ? Number(integer) : integer;
  return FLOAT.test(digits) && Number.isFinite(Number(digits)) ? Number(digits) : text;
}

/** Undefined where the text is not of the tag's type. Unknown tags leave it text. */
export function resolveTagged(text: string, tag: string): Resolved | undefined {
  const value = resolvePlain(text);
  switch (tag.replace(/^!<tag:yaml\.org,2002:(.*)>$/, '!!$1')) {
    case '!!null':
      return value === null ? value : undefined;
    case '!!bool':
      return typeof value === 'boolean' ? value : undefined;
    case '!!int':
      return typeof value !== 'string' && wholeNumber(text.replaceAll('_', '')) !== undefined ? value : undefined;
    case '!!float':
      return typeof value === 'number' || typeof value === 'bigint' ? Number(value) : undefined;
    case '!!binary':
      return /^[A-Za-z\d+/\n]*[=\n]*$/.test(text) ? Buffer.from(text, 'base64').toString() : undefined;
    default:
      return text;
  }
}

/** JSON keys are text: `on` becomes `true`, `010` becomes `8`, and a float is printed in single precision. */
export function keyText(value: Exclude<Resolved, null>, written: string): string {
  if (typeof value !== 'number' || wholeNumber(written.replaceAll('_', '')) !== undefined) return String(value);
  const single = Math.fround(value);
  if (!Number.isFinite(single)) return Number.isNaN(single) ? '.nan' : `${single < 0 ? '-' : ''}.inf`;
  let digits = 1;
  while (Math.fround(Number(single.toPrecision(digits))) !== single) digits++;
  const shortest = Number(single.toPrecision(digits));
  const size = Math.abs(shortest);
  if (size === 0) return Object.is(single, -0) ? '-0' : '0';
  return size >= 1e-4 && size < 1e6 ? String(shortest) : shortest.toExponential().replace(/e([-+])(\d)$/, 'e$10$2');
}

/** Whether the integer keeps its digits when converted to a double. */
export function isExact(integer: bigint): boolean {
  return String(Number(integer)) === String(integer);
}

function wholeNumber(text: string): bigint | undefined {
  // Go also takes the sign of a binary number after its prefix.
  const [, sign, digits] = INTEGER.exec(text.replace(/^0b([-+])/, '$10b')) ?? [];
  if (digits === undefined) return undefined;
  const size = BigInt(digits.replace(/^0(?=\d)/, '0o'));
  if (sign === '-') return size <= 2n ** 63n ? -size : undefined;
  return size < 2n ** (sign ? 63n : 64n) ? size : undefined;
}

function spellings(keywords: string, value: Resolved): [string, Resolved][] {
  return keywords.split(' ').map((keyword) => [keyword, value]);
}
