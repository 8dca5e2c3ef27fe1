import { quantityValue } from '../objects/quantity.ts';

const MEBIBYTE = 2 ** 20;

/** A size to try after a kill for memory. Nothing records how much the program wanted, so this is twice what it had. */
export function largerSize(quantity: string | undefined): string | undefined {
  const bytes = quantityValue(quantity ?? '');
  if (!bytes) return undefined;
  const [, amount, unit] = /^(\d+)([MGT])$/.exec(quantity ?? '') ?? [];
  if (amount) return `${2 * Number(amount)}${unit}`;
  const mebibytes = Math.ceil((2 * bytes) / MEBIBYTE);
  return mebibytes % 1024 === 0 ? `${mebibytes / 1024}Gi` : `${mebibytes}Mi`;
}
