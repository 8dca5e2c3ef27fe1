import { readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect } from 'vitest';
import { ROOT, SCRIPT } from '../../build/paths.ts';
import { test } from '../support/fixtures.ts';
import { runsAJob } from '../support/installing.ts';

/** Fetches a Node into the sandbox, and returns its folder. */
async function nodeFolder(sandbox, version) {
  const name = `node-${process.platform}-${process.arch}@${version}`;
  await asUser(sandbox, `mkdir node; tar -xzf "$(npm pack --silent ${name})" -C node package/bin/node`);
  return join(sandbox.dir, 'node/package/bin');
}

/** Runs with the developer's npm registry and cache, but without what `npm run` adds. */
function asUser(sandbox, script, node) {
  const path = process.env.PATH.split(delimiter).filter((folder) => !folder.includes('node_modules'));
  const own = Object.entries(process.env).filter(
    ([name]) => !/^npm_(package|lifecycle|config_.*prefix|.*execpath)/.test(name),
  );
  const env = { ...Object.fromEntries(own), PATH: [node ?? [], path].flat().join(delimiter) };
  return sandbox.shell(script, { env }).expect({ code: 0 });
}

// Both install what is committed, from outside the checkout.
const WAYS = {
  'npm pack': `git clone -q "${ROOT}" clone; (cd clone; npm pack --silent); npm install -g --prefix global ./clone/*.tgz; rm -rf clone`,
  'a git URL': `npm install -g --prefix global --install-links "git+file://${ROOT}"`,
};

for (const [way, script] of Object.entries(WAYS)) {
  test(`installed from ${way} on Node 20, it runs a Job and draws the live view`, async ({ stage }) => {
    const node = await nodeFolder(stage, '20.20.2');
    await asUser(stage, script, node);
    const bin = join(stage.dir, 'global/bin');
    expect(readdirSync(join(stage.dir, 'global/lib/node_modules/kubectl-kjob/dist'))).toEqual([
      'NOTICES',
      'kubectl-kjob.cjs',
    ]);
    await runsAJob(stage, [bin, node]);
    await stage.terminal(`"${node}/node" "${bin}/kubectl-kjob" watch`).shows(/NAME +STATE/, /failed/);
  });
}

for (const version of ['12.22.12', '18.20.8']) {
  test(`on Node ${version} it says which Node it needs`, async ({ sandbox }) => {
    const node = join(await nodeFolder(sandbox, version), 'node');
    await sandbox
      .start(node, [SCRIPT, '--version'])
      .expect({ code: 125, stdout: '', stderr: /needs Node 20 or later/ });
  });
}
