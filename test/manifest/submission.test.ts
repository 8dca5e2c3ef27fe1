import { expect, test } from 'vitest';
import { differences } from '../../src/manifest/submission.ts';
import FIRST_RELEASE from './first-release-marks.json' with { type: 'json' };
import { aJob, folderWith, planned } from './planning.ts';

const MARK = 'kubectl-kjob/submission';
const BASE = 'job --image=x -e A=1 -e B=2 --secret-env=S=1';
const jobOf = async (line, options) => (await planned(line, options)).job;

test('the stored hash never changes within its version', async () => {
  const folder = folderWith({ 'run.sh': ['echo\n'.repeat(500), 0o755], 'data.bin': Buffer.from([0, 255]) });
  const job = await jobOf(
    `${BASE} --upload=${folder}:/app --memory=1Gi --array=3 --toleration=spot --deadline=1h -- run $$`,
  );
  expect(job.metadata.annotations[MARK]).toMatchInlineSnapshot(
    `"{"version":1,"parts":{"image":"cd65ea2c2ad99e94","command":"8c1448f21697a354","env":"36a2c2dcaa1c13cf","resources":"43886591c1801b28","volumes":"d9ef5b511c95ba98","uploads":"67e7c48f4f4e38b2","placement":"01caeb0c2d687c1d","number of pods":"f8232b49489a1179","retries":"f214ced4e9c31055","other settings":"a7fa79e986e48a96"}}"`,
  );
});

test.each([
  ['', []],
  ['--label=a=b --annotation=a=b --queue=gpu --priority=high', []],
  ['--secret-env=S=rotated', []],
  ['--result=/out/r', []],
  ['--result=/out/r --result-via=sidecar', []],
  ['--image=y', ['image']],
  ['-- other', ['command']],
  ['-e A=2', ['env']],
  ['--secret-env=T=1', ['env']],
  ['--gpu=1 --retries=1', ['resources', 'retries']],
  ['--mount=pvc/a:/a', ['volumes']],
  ['--node-selector=a=b', ['placement']],
  ['--completions=2', ['number of pods']],
  ['--workdir=/a', ['other settings']],
  ['--deadline=1h', ['other settings']],
  ['--overrides={"spec":{"future":1}}', ['other settings']],
])('adding "%s" differs in %j', async (flags, expected) => {
  expect(differences(await jobOf(`${BASE} ${flags}`), await jobOf(BASE))).toEqual(expected);
});

test('one changed byte of an upload is a difference', async () => {
  const withFile = (content) => jobOf(`${BASE} --upload=${folderWith({ file: content })}:/app`);
  expect(differences(await withFile('a'), await withFile('a'))).toEqual([]);
  expect(differences(await withFile('a'), await withFile('b'))).toEqual(['uploads']);
});

test('the order of keys and variables is no difference', async () => {
  expect(differences(await jobOf('job --secret-env=S=1 -e B=2 -e A=1 --image=x'), await jobOf(BASE))).toEqual([]);
  const [one, other] = [
    { a: 1, b: [] },
    { c: null, a: 1 },
  ].map((future) => aJob({ pod: { future } }));
  expect(differences(await jobOf('', { manifest: one }), await jobOf('', { manifest: other }))).toEqual([]);
});

test.each([
  [undefined, /kjob did not submit it/],
  ['null', /kjob did not submit it/],
  ['{"version":2,"parts":{}}', /another version/],
  ['{"version":1}', /image/],
])('a Job marked %s is never the same', async (mark, phrase) => {
  expect(differences(await jobOf(BASE), { metadata: { annotations: { [MARK]: mark } } })[0]).toMatch(phrase);
});

// The first release wrote these annotations. They must never change.
test.each(FIRST_RELEASE)(
  'finds the Job that the first release made of $line',
  async ({ line, manifest, annotations }) => {
    for (const isOpenShift of [false, true]) {
      const job = await jobOf(line, { manifest, assignsUserIds: async () => isOpenShift });
      expect(differences(job, { metadata: { annotations } })).toEqual([]);
    }
  },
);
