import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect } from 'vitest';
import { sha256 } from '../../build/files.ts';
import { findNodeSource } from '../../build/release/node.ts';
import { PLATFORMS } from '../../build/release/platforms.ts';
import { test } from '../support/fixtures.ts';
import { listen } from '../support/loopback.ts';

const [linux, windows] = [PLATFORMS[0], PLATFORMS.at(-1)];
const RELEASE = `node-${process.version}-linux-x64`;

/** A stand-in for Node's download site. */
async function site(sandbox, files, listed = files) {
  const checksums = Object.entries(listed).map(([name, bytes]) => `${sha256(bytes)}  ${name}\n`);
  const served = checksums.length > 0 ? { ...files, 'SHASUMS256.txt': checksums.join('') } : {};
  const server = createServer((request, response) => {
    const body = served[request.url.replace(`/${process.version}/`, '')];
    response.writeHead(body ? 200 : 503).end(body);
  });
  sandbox.onClose(() => server.close());
  return `http://127.0.0.1:${await listen(server)}`;
}

test('the release takes Node from the official site if that is reachable', async ({ sandbox }) => {
  sandbox.write(`source/${RELEASE}/bin/node`, 'for linux');
  await sandbox.shell(`tar -czf node.tgz -C source ${RELEASE}`).expect({ code: 0 });
  const files = {
    [`${RELEASE}.tar.gz`]: readFileSync(join(sandbox.dir, 'node.tgz')),
    'win-x64/node.exe': 'for windows',
  };
  const address = await site(sandbox, files);
  const source = await findNodeSource(address);
  expect(source.description).toContain(`from ${address}`);
  expect(readFileSync(await source.fetch(linux, sandbox.dir), 'utf8')).toBe('for linux');
  expect(readFileSync(await source.fetch(windows, sandbox.dir), 'utf8')).toBe('for windows');
});

test('a download that fails its checksum stops the release', async ({ sandbox }) => {
  const source = await findNodeSource(
    await site(sandbox, { 'win-x64/node.exe': 'cut' }, { 'win-x64/node.exe': 'whole' }),
  );
  await expect(source.fetch(windows, sandbox.dir)).rejects.toThrow(/does not match its checksum/);
});

test('where the site does not answer, the release says that it took the copies on npm', async ({ sandbox }) => {
  const { description } = await findNodeSource(await site(sandbox, {}));
  expect(description).toMatch(/copies on npm.*did not answer/);
});
