import { UserError } from '../support/errors.ts';

const NUMBER = String.raw`(\d+(?:\.\d*)?|\.\d+)`;
const QUANTITY = new RegExp(String.raw`^\+?${NUMBER}(?:[eE]([-+]?\d+)|([KMGTPE])i|([numkMGTPE]))?$`);
const TYPED_SIZE = new RegExp(`^${NUMBER} ?(?:([kmgtp])(i?))?(b?)$`, 'i');
const DECIMAL_EXPONENTS: Record<string, number> = { n: -9, u: -6, m: -3, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 };
const MEBIBYTE = 2 ** 20;

/** The value of a Kubernetes quantity, or undefined if it is not valid. */
export function quantityValue(quantity: string | number): number | undefined {
  if (typeof quantity === 'number') return quantity;
  const [, amount, exponent, binary, decimal] = QUANTITY.exec(quantity) ?? [];
  if (amount === undefined) return undefined;
  if (binary) return Number(amount) * 1024 ** ('KMGTPE'.indexOf(binary) + 1);
  return Number(`${amount}e${exponent ?? DECIMAL_EXPONENTS[decimal ?? ''] ?? 0}`);
}

/** Converts an amount of `resource`, as a user typed it, to a Kubernetes quantity. `flag` is named in errors. */
export function parseQuantity(resource: string, text: string, flag: string): string {
  if (resource === 'cpu') return parseCores(text, flag);
  if (/^(memory|ephemeral-storage|hugepages-.*)$/.test(resource)) return parseSize(text, flag);
  if (quantityValue(text) !== undefined) return text;
  throw new UserError(`${flag} "${text}" is not a quantity`, { nextStep: 'Write it like 1 or 4Gi.' });
}

/** Understands `8G`, `8GB`, `8gi` and `8 GiB`. Kubernetes would take `8` for bytes and `8m` for thousandths of one. */
export function parseSize(text: string, flag: string): string {
  const [, amount, unit, binary, bytes] = TYPED_SIZE.exec(text) ?? [];
  const value = quantityValue(text);
  if (amount === undefined) {
    if (value !== undefined && value >= MEBIBYTE) return text;
    throw new UserError(`${flag} "${text}" is not a size`, { nextStep: 'Write it like 512Mi or 8Gi.' });
  }
  if (Number(amount) === 0) {
    throw new UserError(`${flag} "${text}" is zero`, {
      nextStep: 'Give a size like 8Gi, or leave the flag out.',
    });
  }
  if (unit === undefined) {
    if (Number(amount) >= MEBIBYTE) return amount;
    throw didYouMean(`${flag} "${text}" means ${amount} bytes`, `${amount}${Number(amount) < 128 ? 'Gi' : 'Mi'}`);
  }
  if (unit === 'm' && !binary && !bytes) {
    throw didYouMean(`${flag} "${text}" means ${amount} thousandths of a byte`, `${amount}Mi`);
  }
  return binary ? `${amount}${unit.toUpperCase()}i` : amount + unit.toUpperCase().replace('K', 'k');
}

function parseCores(text: string, flag: string): string {
  const [, amount, unit] = new RegExp(`^${NUMBER}([mM]i?)?$`).exec(text) ?? [];
  if (amount === undefined) {
    throw new UserError(`${flag} "${text}" is not a number of cores`, { nextStep: 'Write it like 2, 0.5 or 500m.' });
  }
  if (unit !== undefined && unit !== 'm') {
    throw didYouMean(`${flag} "${text}" is not a number of cores`, `${amount}m`);
  }
  const cores = quantityValue(text) ?? 0;
  if (cores > 0 && cores < 0.001) {
    throw new UserError(`${flag} "${text}" is less than a thousandth of a core`, { nextStep: 'Give at least 1m.' });
  }
  return text;
}

function didYouMean(problem: string, meant: string): UserError {
  return new UserError(problem, { nextStep: `You probably meant ${meant}.` });
}
