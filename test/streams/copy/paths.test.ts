import { win32 } from 'node:path';
import { expect, test } from 'vitest';
import { chooseDestination, REMOTE_PATHS, sourceName } from '../../../src/streams/copy/destination.ts';
import { pathOnClaim } from '../../../src/streams/copy/job-side.ts';
import { parseCopyRequest } from '../../../src/streams/copy/location.ts';
import { progressText } from '../../../src/streams/copy/progress.ts';

test.for([
  ['job/train:/a:b\nc', '.', 'linux', 'download job job/train /a:b\nc'],
  ['./a:b', 'train:', 'linux', 'upload job train '],
  ['@latest:out', '/tmp/a:b', 'linux', 'download job @latest out'],
  ['a/b/c:d', 'cj/nightly:x', 'linux', 'upload job cj/nightly x'],
  ['c:/out', 'out', 'linux', 'download job c /out'],
  ['C:\\data', 'pvc/data:/a', 'win32', 'upload claim data a'],
  ['job/c:/out', 'c:/out', 'win32', 'download job job/c /out'],
])('cp %j %j on %s', ([source, destination, platform, expected]) => {
  const { direction, remote } = parseCopyRequest(source, destination, platform);
  expect([direction, remote.kind, remote.name, remote.path].join(' ')).toBe(expected);
});

test.for([
  ['a', 'pvc/data', /both sides are local/],
  ['job/a:x', 'pvc/b:x', /both sides are in the cluster/],
  ['job/a:x', '', /local path is empty/],
  ['-', 'job/a:x', /stdin/],
  ['pvc/data:/a/../../etc', '.', /outside the claim/],
])('cp %j %j is refused', ([source, destination, message]) => {
  expect(() => parseCopyRequest(source, destination, 'linux')).toThrow(message);
});

// What exists is given for the destination, for the source's name inside it, and for its parent.
test.for([
  ['file a', 'p/d', 'missing missing folder', 'p/d in p'],
  ['file a', 'p/d', 'file missing folder', 'p/d in p'],
  ['file a', 'p/d', 'folder file folder', 'p/d/a in p/d'],
  ['folder a/', 'p/d/', 'missing missing folder', 'p/d in p'],
  ['folder a', 'p/d', 'folder folder folder', 'p/d/a in p/d/a'],
  ['folder a/.', 'p/d', 'folder folder folder', 'p/d in p/d'],
  ['folder a/.', '/', 'folder folder folder', '/ in /'],
  ['folder a', 'p/d/ --mkpath', 'missing missing missing', 'p/d/a in p/d'],
  ['folder a', 'p/d --mkpath', 'missing missing missing', 'p/d in p'],
  ['file a', 'p/d/', 'missing missing folder', /folder p\/d does not exist/],
  ['file a', 'p/d', 'missing missing missing', /folder p does not exist/],
  ['file a', 'p/d --mkpath', 'missing missing file', /p is not a folder/],
  ['file a', 'p/d', 'folder folder folder', /p\/d\/a is a folder/],
  ['folder a', 'p/d', 'file missing folder', /p\/d is a file/],
  ['file a', '/dev/null', 'other missing folder', /special file/],
])('the %s to %s, given %s', ([source, destination, existing, expected]) => {
  const [sourceKind, sourcePath] = source.split(' ');
  const [path, flag] = destination.split(' ');
  const [kind, inside, parent] = existing.split(' ');
  const choose = () => {
    const from = { kind: sourceKind, name: sourceName(sourcePath, REMOTE_PATHS) };
    const options = { syntax: REMOTE_PATHS, makesPath: Boolean(flag), display: String };
    const chosen = chooseDestination(from, { path, kind, inside, parent }, options);
    return `${chosen.path} in ${chosen.stagingParent}`;
  };
  if (expected instanceof RegExp) expect(choose).toThrow(expected);
  else expect(choose()).toBe(expected);
});

test('on Windows, a backslash at the end names a folder', () => {
  const facts = { path: 'C:\\new\\', kind: 'missing', inside: 'missing', parent: 'folder' };
  const options = { syntax: win32, makesPath: true, display: String };
  expect(chooseDestination({ kind: 'file', name: 'a' }, facts, options).path).toBe('C:\\new\\a');
});

test.for([
  ['/data/run/a', 'data run/a'],
  ['/data/run/.', 'data run/.'],
  ['../data/run/', 'data run/'],
  ['/mine/a', 'data users/me/a'],
  ['/data/cache/a', undefined],
  ['/database', undefined],
  ['/data/../etc', undefined],
  ['/each/a', undefined],
])('%s is on the claim as %s', ([path, expected]) => {
  const volumeMounts = [
    { name: 'claim', mountPath: '/data/' },
    { name: 'cache', mountPath: '/data/cache' },
    { name: 'claim', mountPath: '/mine', subPath: 'users/me' },
    { name: 'claim', mountPath: '/each', subPathExpr: '$(POD)' },
  ];
  const volumes = [{ name: 'claim', persistentVolumeClaim: { claimName: 'data' } }, { name: 'cache' }];
  const spec = { volumes, containers: [{ name: 'main', workingDir: '/work', volumeMounts }] };
  const found = pathOnClaim([{ spec }, { spec }], undefined, path);
  expect(pathOnClaim([{ spec }, { spec: { ...spec, volumes: [] } }], undefined, path)).toBeUndefined();
  expect(found && `${found.claim} ${found.path}`).toBe(expected);
});

test('the progress line', () => {
  expect(progressText(2 ** 28, 2 ** 30, 4000)).toBe('[#####---------------] 25%  256 MiB of 1 GiB  64 MiB/s  12s left');
  expect(progressText(11, 10, 4000)).toBe('[####################] 100%  11 B of 11 B  checking');
  expect(progressText(0, 0, 0)).toBe('[--------------------] 0%  0 B of 0 B');
});
