import { randomBytes } from 'node:crypto';
import { truncateSync } from 'node:fs';
import { expect } from 'vitest';
import { plan } from '../manifest/planning.ts';
import { test } from './project.ts';

const KEY = `-----BEGIN RSA PRIVATE KEY-----\n${'A'.repeat(64)}\n`;
const archiveOf = ({ code }) => Buffer.concat(code.chunks.map((chunk) => Buffer.from(chunk, 'base64')));

test('tar unpacks the same names, bytes, executable bits and links', async ({ project, sandbox }) => {
  const long = `${'folder/'.repeat(40)}${'n'.repeat(200)}`;
  project.write({ big: randomBytes(2_500_000), empty: '', 'run.sh': '#!', [long]: '1' });
  project.write(['ü 名', 'new\nline', '-dash', ':colon', 'back\\slash']);
  project.shell(String.raw`chmod 700 run.sh; printf 1 >$'\xff\xfe'; ln -s $'\xff\xfe' odd; ln -s ${long} long
    ln -s ../big folder/up; ln -s absent dangling; ln -s folder to-folder; ln -s "$PWD/big" folder/absolute`);
  const packed = await project.commit().read();
  expect(packed.code.chunks).toHaveLength(3);
  sandbox.write('code.tgz', archiveOf(packed));
  project.shell('mkdir ../out && tar -xpzf ../code.tgz -C ../out && ln -sf ../big folder/absolute');
  project.shell('diff -r --no-dereference -x .git . ../out');
  expect(project.shell('cd ../out && ls -l big run.sh | cut -c-10')).toBe('-rw-rw-rw-\n-rwxrwxrwx\n');
});

test('the bytes depend on neither times nor the commit, and the digest on each name, mode and byte', async ({
  project,
}) => {
  const first = await project.write({ a: '1', 'b/c': '2' }).read();
  // A stored format: --reattach compares it with what an earlier release wrote.
  expect(first.code.mark).toEqual({
    version: 1,
    digest: 'beae5b0377b691a16ff4ca2a040ceeeb51606482eca04b340e5861b15783a407',
  });
  project.commit().shell('touch -d 2001-01-01 a b b/c; chmod 600 a');
  expect(archiveOf(await project.read())).toEqual(archiveOf(first));
  const digests = [first.code.mark.digest];
  for (const change of ['printf 2 >a', 'chmod +x a', 'mv a d', 'rm d; ln -s 2 d', 'touch e']) {
    project.shell(change);
    digests.push((await project.read()).code.mark.digest);
  }
  expect(new Set(digests).size).toBe(6);
});

test('on Windows, a file that starts with #! is executable', async ({ project }) => {
  project.write({ 'go.sh': '#!/bin/sh' });
  const onWindows = await project.read({ platform: 'win32' });
  project.shell('chmod +x go.sh');
  expect(onWindows.code.checksum).toBe((await project.read()).code.checksum);
});

test('too large a project is refused with its largest folders and files', async ({ project }) => {
  project.write({ 'a.py': 'pass', 'runs/1/last.pt': randomBytes(6 * 2 ** 20), 'runs/x': randomBytes(3 * 2 ** 20) });
  expect(await project.refusal()).toBe(
    '--code "DIR" is over the limit of 8 MiB compressed; largest folders: DIR/runs/ (9 MiB); ' +
      'largest files: DIR/runs/1/last.pt (6 MiB), DIR/runs/x (3 MiB) and DIR/a.py (4 B). ' +
      'List what the Job does not need in .kjobignore, and keep data on a volume for --mount.',
  );
  // Reading this much would take minutes.
  truncateSync(`${project.dir}/a.py`, 50 * 2 ** 30);
  expect(await project.refusal()).toMatch(/limit of 256 MiB unpacked; .* largest files: DIR\/a.py \(50 GiB\)/);
});

test('what looks like a credential is sent, with a warning', async ({ project }) => {
  project.write({ '.gitignore': 'ignored/', 'ignored/.env': 'A=1', '.env': 'A=1', '.env.example': 'A=' });
  project.write({
    'tls.txt': KEY,
    'gcp.json': JSON.stringify({ KEY }),
    'a.py': 'HEAD = "-----BEGIN PRIVATE KEY-----"',
  });
  const { code, notices } = await project.read();
  expect(code.files).toContain('.env');
  expect(notices.join().replaceAll(`${project.dir}/`, '')).toMatch(
    /^warning: --code sends .env, gcp.json and tls.txt, which look like credentials, to a ConfigMap/,
  );
});

test('--upload warns of ignored files and credentials, and sends them all the same', async ({ project, sandbox }) => {
  project.write({ '.gitignore': '.env\n*.log', 'a.py': '', 'app/.env': 'A=1', 'app/:a.log': '1', 'app/key': KEY });
  const upload = async (path) => {
    const { jobs, notices } = await plan(`--image=x --upload=${project.dir}/${path}:/app`, { env: sandbox.env });
    return { keys: Object.keys(jobs[0].owned[0].data), text: notices.join('\n').replaceAll(`${project.dir}/`, '') };
  };
  const { keys, text } = await (project.commit(), upload('app'));
  expect(keys).toHaveLength(3);
  expect(text).toMatch(/^warning: --upload sends app\/.env and app\/:a.log, which git ignores\. .* use --code\.\n/);
  expect(text).toMatch(/\nwarning: --upload sends app\/.env and app\/key, which look like credentials/);
  expect((await upload('app/:a.log')).text).toContain('which git ignores');
  expect((await upload('a.py')).text).toBe('');
});
