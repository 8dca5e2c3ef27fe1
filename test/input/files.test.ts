import { execFileSync } from 'node:child_process';
import { symlinkSync, truncateSync } from 'node:fs';
import { PassThrough } from 'node:stream';
import { expect, test } from 'vitest';
import { readTextFile } from '../../src/input/read-file.ts';
import { parseUpload } from '../../src/manifest/settings/files.ts';
import { aJob, folderWith, plan, planned, refusal } from '../manifest/planning.ts';

const MEBIBYTE = 1024 * 1024;
const manifestOf = (name) => JSON.stringify(aJob({ metadata: { name } }));

test("files come in the order given, and a folder's manifests by name", async () => {
  const folder = folderWith({
    'jobs/b.yml': manifestOf('b'),
    'jobs/10.json': manifestOf('ten'),
    'jobs/a.yaml': manifestOf('a'),
    'jobs/README.md': '# notes',
    'jobs/old.yaml/c.yaml': manifestOf('c'),
    'first.txt': manifestOf('first'),
  });
  const { jobs } = await plan(`-f ${folder}/first.txt -f ${folder}/jobs -f -`, { stdin: manifestOf('last') });
  expect(jobs.map(({ job }) => job.metadata.name)).toEqual(['first', 'ten', 'a', 'b', 'last']);
});

test.each([
  ['-f DIR/absent.yaml', /absent.yaml": it does not exist/],
  ['-f DIR', /holds no .yaml, .yml or .json file/],
  ['-f DIR/huge', /huge is larger than 32 MiB/],
  ['-f https://localhost/job.yaml', /is a URL/],
  ['--image=x --env-file=DIR', /is a folder/],
])('%s is refused', async (line, message) => {
  const folder = folderWith({ huge: '' });
  truncateSync(`${folder}/huge`, 32 * MEBIBYTE + 1);
  expect(await refusal(line.replace('DIR', folder))).toMatch(message);
});

test('an interruption ends the wait for stdin', async () => {
  const controller = new AbortController();
  const reading = readTextFile('-', { stdin: new PassThrough(), signal: controller.signal });
  controller.abort(new Error('interrupted'));
  await expect(reading).rejects.toThrow('interrupted');
});

test('a folder is uploaded with its executable bits, bytes, odd names and inner links', async () => {
  const folder = folderWith({
    'bin/run': ['\ufeff#!/bin/sh\n', 0o700],
    'é b.bin': Buffer.from([255, 0]),
    '.env': '',
    '.git/HEAD': 'x',
  });
  symlinkSync('bin/run', `${folder}/link`);
  const { pod, container, owned, notices } = await planned(`t --image=x --upload=${folder}:/app/`);
  const { data, binaryData, metadata } = owned[0];
  const content = (key) => (key in data ? data[key] : [...Buffer.from(binaryData[key], 'base64')]);
  expect(pod.volumes[0].configMap.items.map(({ key, path, mode }) => [path, mode, content(key)])).toEqual([
    ['.env', 0o644, ''],
    ['bin/run', 0o755, '\ufeff#!/bin/sh\n'],
    ['link', 0o755, '\ufeff#!/bin/sh\n'],
    ['é b.bin', 0o644, [255, 0]],
  ]);
  expect(Object.keys({ ...data, ...binaryData }).join('')).toMatch(/^[\w.-]+$/);
  expect([metadata.name, container.volumeMounts]).toEqual([
    't-kjob-upload-0',
    [{ name: 'kjob-upload-0', mountPath: '/app' }],
  ]);
  expect(notices).toEqual([expect.stringMatching(/\.git is left out/)]);
});

test.each([
  ['src/a.py:/bin/b', '', '/bin/b', '0-a.py', undefined],
  ['src/a.py:/bin/', '', '/bin/a.py', '0-a.py', undefined],
  ['src/a.py', '--workdir=/app', '/app/a.py', '0-a.py', '/app'],
  ['src/a.py', '', '/upload/a.py', '0-a.py', '/upload'],
  ['src/', '', '/upload/src', undefined, '/upload'],
  ['src/.', '', '/upload', undefined, '/upload'],
])('--upload %s %s goes to %s', async (upload, flags, mountPath, subPath, workingDir) => {
  const { container } = await planned(`--image=x ${flags} --upload=${folderWith({ 'src/a.py': 'x' })}/${upload}`);
  expect([container.volumeMounts, container.workingDir]).toEqual([
    [{ name: 'kjob-upload-0', mountPath, subPath }],
    workingDir,
  ]);
});

test('on Windows a drive is no destination, and a script is recognized by its #! line', async () => {
  expect(parseUpload('C:/src', 'win32')).toEqual({ local: 'C:/src', destination: undefined });
  expect(parseUpload('C:/src:/app', 'win32')).toEqual({ local: 'C:/src', destination: '/app' });
  const { pod } = await planned(`--image=x --upload=${folderWith({ a: '#!/bin/sh', b: 'x' })}:/app`, {
    platform: 'win32',
  });
  expect(pod.volumes[0].configMap.items.map(({ mode }) => mode)).toEqual([0o755, 0o644]);
});

const link = (target) => (folder) => symlinkSync(target, `${folder}/up/link`);

test.each([
  ['up:/app', { 'up/b': Buffer.alloc(MEBIBYTE) }, /larger than 1 MiB/],
  ['up:/app', { 'up/..data': '' }, /reserves names/],
  ['up:/app', { outside: '' }, /links to .*outside, outside the folder/, link('../outside')],
  ['up:/app', {}, /links to a folder that holds it/, link('.')],
  ['up:/app', {}, /link": it does not exist/, link('absent')],
  ['up:/app', {}, /not a regular file/, (folder) => execFileSync('mkfifo', [`${folder}/up/pipe`])],
  [
    'up:/app',
    Object.fromEntries(Array.from({ length: 2000 }, (_, name) => [`up/${name}`, ''])),
    /more than 2000 files/,
  ],
  ['up:/', {}, /would hide the image/],
  ['up:app', {}, /starts with a slash/],
  ['up:/app --mount=pvc/d:/app/', {}, /two mounts or uploads go to \/app/],
  ['up:/app --mount=pvc/d:/app/data', {}, /\/app\/data is inside \/app, which is read-only/],
])('a bad upload is refused (%#)', async (upload, files, message, prepare = () => {}) => {
  const folder = folderWith({ 'up/a': 'a', ...files });
  prepare(folder);
  expect(await refusal(`--image=x --upload=${folder}/${upload}`)).toMatch(message);
});

test('mounts share one volume for a claim, and replace what was at their path', async () => {
  const manifest = aJob({
    pod: { volumes: [{ name: 'old', emptyDir: {} }] },
    container: { volumeMounts: [{ name: 'old', mountPath: '/a/' }] },
  });
  const { pod, container } = await planned('--mount=pvc/d:/a --mount=pvc/d:/b:ro --mount=secret/s:/s --shm-size=2gi', {
    manifest,
  });
  expect(pod.volumes.slice(1)).toEqual([
    { name: 'kjob-mount-0', persistentVolumeClaim: { claimName: 'd' } },
    { name: 'kjob-mount-1', secret: { secretName: 's' } },
    { name: 'kjob-shm-0', emptyDir: { medium: 'Memory', sizeLimit: '2Gi' } },
  ]);
  expect(container.volumeMounts).toEqual([
    { name: 'kjob-mount-0', mountPath: '/a' },
    { name: 'kjob-mount-0', mountPath: '/b', readOnly: true },
    { name: 'kjob-mount-1', mountPath: '/s' },
    { name: 'kjob-shm-0', mountPath: '/dev/shm' },
  ]);
});
