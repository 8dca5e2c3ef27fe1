import { UserError } from '../support/errors.ts';

const NUMBER = String.raw`(\d+(?:\.\d*)?|\.\d+)`;
const QUANTITY = new RegExp(String.raw`^\+?${NUMBER}(?:[eE]([-+]?\d+)|([KMGTPE])i|([numkMGTPE]))?$`);
const TYPED_SIZE = new RegExp(`^${NUMBER} ?(?:([kmgtp])(i?))?(b?)$`, 'i');
const DECIMAL_EXPONENTS: Record<string, number> = { n: -9, u: -6, m: -3, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 };
const MEBIBYTE = 2 ** 20;

/** The number that a Kubernetes quantity stands for, or undefined if the text is none. */
export function quantityValue(quantity: string | number): number | undefined {
  if (typeof quantity === 'number') return quantity;
  const [, amount, exponent, binary, decimal] = QUANTITY.exec(quantity) ?? [];
  if (amount === undefined) return undefined;
  if (binary) return Number(amount) * 1024 ** ('KMGTPE'.indexOf(binary) + 1);
  return Number(`${amount}e${exponent ?? DECIMAL_EXPONENTS[decimal ?? ''] ?? 0}`);
}

/** An amount of `resource` as people type it, as a quantity. `what` names its flag in errors. */
export function parseQuantity(resource: string, text: string, what: string): string {
  if (resource === 'cpu') return parseCores(text, what);
  if (/^(memory|ephemeral-storage|hugepages-.*)$/.test(resource)) return parseSize(text, what);
  if (quantityValue(text) !== undefined) return text;
  throw new UserError(`${what} "${text}" is not a quantity`, { nextStep: 'Write it like 1 or 4Gi.' });
}

/** Understands `8G`, `8GB`, `8gi` and `8 GiB`. Kubernetes would take `8` for bytes and `8m` for thousandths of one. */
export function parseSize(text: string, what: string): string {
  const [, amount, unit, binary, bytes] = TYPED_SIZE.exec(text) ?? [];
  const value = quantityValue(text);
  if (amount === undefined) {
    if (value !== undefined && value >= MEBIBYTE) return text;
    throw new UserError(`${what} "${text}" is not a size`, { nextStep: 'Write it like 512Mi or 8Gi.' });
  }
  if (Number(amount) === 0) {
    throw new UserError(`${what} "${text}" is no size at all`, {
      nextStep: 'Give one like 8Gi, or leave the flag out.',
    });
  }
  if (unit === undefined) {
    if (Number(amount) >= MEBIBYTE) return amount;
    throw probablyMeant(`${what} "${text}" means ${amount} bytes`, `${amount}${Number(amount) < 128 ? 'Gi' : 'Mi'}`);
  }
  if (unit === 'm' && !binary && !bytes) {
    throw probablyMeant(`${what} "${text}" means ${amount} thousandths of a byte`, `${amount}Mi`);
  }
  return binary ? `${amount}${unit.toUpperCase()}i` : amount + unit.toUpperCase().replace('K', 'k');
}

function parseCores(text: string, what: string): string {
  const [, amount, unit] = new RegExp(`^${NUMBER}([mM]i?)?$`).exec(text) ?? [];
  if (amount === undefined) {
    throw new UserError(`${what} "${text}" is not a number of cores`, { nextStep: 'Write it like 2, 0.5 or 500m.' });
  }
  if (unit !== undefined && unit !== 'm') {
    throw probablyMeant(`${what} "${text}" is not a number of cores`, `${amount}m`);
  }
  const cores = quantityValue(text) ?? 0;
  if (cores > 0 && cores < 0.001) {
    throw new UserError(`${what} "${text}" is less than a thousandth of a core`, { nextStep: 'Give at least 1m.' });
  }
  return text;
}

function probablyMeant(problem: string, meant: string): UserError {
  return new UserError(problem, { nextStep: `You probably meant ${meant}.` });
}
