import { writeArchive } from '../../build/release/archive.ts';
import { krewManifest } from '../../build/release/krew-manifest.ts';
import { PLATFORMS, isNative } from '../../build/release/platforms.ts';
import { test } from '../support/fixtures.ts';
import { installWithKrew, runsAJob } from '../support/installing.ts';
import { BINARY } from '../support/sandbox.ts';

test(
  'krew installs the archive, and it runs a Job with no Node on PATH',
  { timeout: 600_000 },
  async ({ stage, skip }) => {
    skip(BINARY.endsWith('.cjs'), 'needs the standalone binary');
    stage.needsPrograms('go');
    const archive = await writeArchive(PLATFORMS.find(isNative), { binary: BINARY, notices: '' }, stage.dir);
    const manifest = stage.write('kjob.yaml', krewManifest([archive]));
    await runsAJob(stage, [await installWithKrew(stage, manifest, archive)]);
  },
);
