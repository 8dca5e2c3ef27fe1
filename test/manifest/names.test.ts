import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { randomName } from '../../src/manifest/names.ts';
import { aJob, planned, refusal } from './planning.ts';

test.each([
  ['train --image=x', undefined, /^train$/, true],
  ['job/train --image=x', undefined, /^train$/, true],
  ['--image=registry.example:443/lab/My_Model:3@sha256:ab', undefined, /^my-model-[a-z0-9]{5}$/, false],
  ['--image=7zip', undefined, /^job-7zip-[a-z0-9]{5}$/, false],
  ['', aJob(), /^job$/, true],
  ['other', aJob(), /^other$/, true],
  ['', aJob({ metadata: { name: undefined, generateName: 'nightly-' } }), /^nightly-[a-z0-9]{5}$/, false],
  ['', { ...aJob(), metadata: null }, /^job-[a-z0-9]{5}$/, false],
  [`${'x'.repeat(63)} --image=x`, undefined, /^x{63}$/, true],
  [`${'x'.repeat(61)} --image=x --array=10`, undefined, /^x{61}$/, true],
  ['1.2 --image=x', undefined, /^1\.2$/, true],
])('"%s" is named on the client (%#)', async (line, manifest, name, isNamed) => {
  const { job, named } = await planned(line, { manifest });
  expect(job.metadata.name).toMatch(name);
  expect([job.metadata.generateName, job.metadata.namespace, named]).toEqual([undefined, 'ml', isNamed]);
});

test.each([
  ['x'.repeat(64), /64 characters.* 63/],
  [`${'x'.repeat(61)} --array=11`, /invalid hostname "x+-10".*63/],
  [`${'x'.repeat(61)} --matrix=A=0,1,2,3,4,5,6,7,8,9,10`, /"x+-10" has 64 characters/],
  ['v1.2 --array=2', /without dots/],
  ['v1.2 --nodes=2', /without dots/],
])('%s is refused', async (line, message) => {
  expect(await refusal(`${line} --image=x`)).toMatch(message);
});

test('any generated name is valid for a Service, with room for a point and an index', async () => {
  await fc.assert(
    fc.property(fc.string({ maxLength: 120, size: 'max' }), (hint) => {
      expect(`${randomName(hint)}-9999-99999`).toMatch(/^[a-z][-a-z0-9]{1,61}[0-9]$/);
    }),
    { seed: 1 },
  );
});
