import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, expect } from 'vitest';
import { parse } from 'yaml';
import { sha256 } from '../../build/files.ts';
import { ROOT } from '../../build/paths.ts';
import { run } from '../../build/programs.ts';
import { PLATFORMS, archiveName, binaryName, isNative } from '../../build/release/platforms.ts';
import { isSigned } from '../../build/release/signature.ts';
import pkg from '../../package.json' with { type: 'json' };
import { test } from '../support/fixtures.ts';
import { installWithKrew, runsAJob } from '../support/installing.ts';
import { IMAGE } from '../support/jobs.ts';

const DOWNLOADS = 'https://localhost/v1';
const output = mkdtempSync(join(tmpdir(), 'kjob-release-'));
const archiveOf = (platform) => join(output, archiveName(platform));
const find = (os, goArch) => PLATFORMS.find((platform) => platform.os === os && platform.goArch === goArch);

async function unpack(platform, sandbox) {
  const command = platform.os === 'windows' ? 'unzip -q' : 'tar -xzf';
  await sandbox.shell(`mkdir unpacked; cd unpacked; ${command} "${archiveOf(platform)}"`).expect({ code: 0 });
  return join(sandbox.dir, 'unpacked', binaryName(platform));
}

beforeAll(async () => {
  const flags = ['--node-from=npm', `--download-url=${DOWNLOADS}`, `--output=${output}`];
  const { stdout } = await run(process.execPath, [join(ROOT, 'build/release/release.ts'), ...flags]);
  expect(stdout).toMatch(/Node [\d.]+ from a third party's copies on npm/);
  return () => rmSync(output, { recursive: true });
}, 900_000);

for (const platform of PLATFORMS) {
  test(`${archiveName(platform)} holds the binary, its licences and nothing else`, async ({ sandbox }) => {
    const binary = readFileSync(await unpack(platform, sandbox));
    await sandbox.shell('ls unpacked').expect({ code: 0, lines: [binaryName(platform), 'LICENSE', 'NOTICES'] });
    expect(binary.includes(pkg.description)).toBe(true);
    for (const name of [/^ink \d/m, /^yargs-parser \d/m, /^react \d/m, /Node\.js is licensed for use as follows/]) {
      expect(sandbox.read('unpacked/NOTICES')).toMatch(name);
    }
    if (platform.os !== 'darwin') return;
    expect(isSigned(binary)).toBe(true);
    binary[binary.length >> 1] ^= 1;
    expect(isSigned(binary)).toBe(false);
  });
}

test('the checksums and the krew manifest describe the archives', async ({ sandbox }) => {
  await sandbox.start('sha256sum', ['--check', 'checksums.txt'], { cwd: output }).expect({ code: 0 });
  const { spec } = parse(readFileSync(join(output, 'plugin.yaml'), 'utf8'));
  expect(spec.version).toBe(`v${pkg.version}`);
  expect(spec.platforms).toEqual(
    PLATFORMS.map((platform) => ({
      selector: { matchLabels: { os: platform.os, arch: platform.goArch } },
      uri: `${DOWNLOADS}/${archiveName(platform)}`,
      sha256: sha256(readFileSync(archiveOf(platform))),
      bin: binaryName(platform),
    })),
  );
});

test('krew installs the release, which runs a Job', async ({ stage }) => {
  stage.needsPrograms('go');
  const bin = await installWithKrew(stage, join(output, 'plugin.yaml'), archiveOf(PLATFORMS.find(isNative)));
  await runsAJob(stage, [bin]);
});

test('the arm64 binary runs a Job under qemu-user', async ({ stage, skip }) => {
  const probe = stage.shell('command -v qemu-aarch64 && ls /usr/aarch64-linux-gnu/lib/libstdc++.so.6');
  skip((await probe.ended) !== 0, "needs Debian's qemu-user and libstdc++6-arm64-cross");
  const emulated = ['-L', '/usr/aarch64-linux-gnu', await unpack(find('linux', 'arm64'), stage)];
  await stage.start('qemu-aarch64', [...emulated, '--version']).expect({ code: 0, stdout: /\d\.\d/, stderr: '' });
  const job = ['run', `--image=${IMAGE}`, '--', 'sh', '-c', 'echo emulated; exit 7'];
  await stage.start('qemu-aarch64', [...emulated, ...job]).expect({ code: 7, stdout: 'emulated\n' });
});
