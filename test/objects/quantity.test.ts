import { expect, test } from 'vitest';
import { parseQuantity, quantityValue } from '../../src/objects/quantity.ts';
import { explain } from '../../src/support/errors.ts';

function parsed(resource, text) {
  try {
    return parseQuantity(resource, text, '--flag');
  } catch (error) {
    return explain(error);
  }
}

test.each([
  ['memory', '8G', '8G'],
  ['memory', '8GB', '8G'],
  ['memory', '8g', '8G'],
  ['memory', '8gi', '8Gi'],
  ['memory', '1.5 GiB', '1.5Gi'],
  ['memory', '512mb', '512M'],
  ['memory', '900000K', '900000k'],
  ['memory', '1073741824', '1073741824'],
  ['memory', '1e9', '1e9'],
  ['memory', '8', '--flag "8" means 8 bytes. You probably meant 8Gi.'],
  ['memory', '512', '--flag "512" means 512 bytes. You probably meant 512Mi.'],
  ['memory', '8m', '--flag "8m" means 8 thousandths of a byte. You probably meant 8Mi.'],
  ['memory', '0Gi', '--flag "0Gi" is zero. Give a size like 8Gi, or leave the flag out.'],
  ['memory', '-1Gi', '--flag "-1Gi" is not a size. Write it like 512Mi or 8Gi.'],
  ['memory', '1,5G', '--flag "1,5G" is not a size. Write it like 512Mi or 8Gi.'],
  ['ephemeral-storage', '20gb', '20G'],
  ['cpu', '0.5', '0.5'],
  ['cpu', '500m', '500m'],
  ['cpu', '500M', '--flag "500M" is not a number of cores. You probably meant 500m.'],
  ['cpu', '0.5m', '--flag "0.5m" is less than a thousandth of a core. Give at least 1m.'],
  ['cpu', '2G', '--flag "2G" is not a number of cores. Write it like 2, 0.5 or 500m.'],
  ['amd.com/gpu', '2', '2'],
  ['amd.com/gpu', 'two', '--flag "two" is not a quantity. Write it like 1 or 4Gi.'],
])('%s of %s gives %s', (resource, text, expected) => {
  expect(parsed(resource, text)).toBe(expected);
});

test.each([
  ['100m', 0.1],
  ['1.5Ki', 1536],
  ['2k', 2000],
  ['1E3', 1000],
  ['1E', 1e18],
  [3, 3],
  ['1K', undefined],
  ['', undefined],
])('%s stands for %s', (quantity, value) => expect(quantityValue(quantity)).toBe(value));
