import * as fs from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { Header } from 'tar/header';
import { Pax } from 'tar/pax';
import { expect, vi } from 'vitest';
import { END_OF_ARCHIVE, tarHeader, tarPadding } from '../../../src/code/tar.ts';
import { entryPath } from '../../../src/streams/copy/entry-path.ts';
import { Extractor } from '../../../src/streams/copy/extractor.ts';
import { localDestination, moveIntoPlace } from '../../../src/streams/copy/local-destination.ts';
import { DamagedArchive, TarReader } from '../../../src/streams/copy/tar-reader.ts';
import { UserError } from '../../../src/support/errors.ts';
import { test } from '../../support/fixtures.ts';
import { treeOf } from './pod.ts';

vi.mock('node:fs', async (original) => {
  const real = await original<typeof fs>();
  return { ...real, writeSync: vi.fn(real.writeSync) };
});

function entry(type: string, path: string, linkpath = '', mode = 0o644): Buffer {
  const content = Buffer.from(type === 'File' ? 'new' : '');
  const header = Buffer.alloc(512);
  new Header({ type, path, linkpath, mode, size: content.length, mtime: new Date(0) }).encode(header);
  return Buffer.concat([header, content, tarPadding(content.length)]);
}

/** Does what a download does with the archive. Returns the warnings. */
function unpack(entries: Buffer[], destination: string, { chunkBytes = 4096, fileName = undefined } = {}): string[] {
  const staging = fs.mkdtempSync(`${destination}-staging`);
  const warnings: string[] = [];
  const root = join(staging, 'partial');
  const warn = (message) => warnings.push(message);
  const extractor = new Extractor({
    root,
    fileName,
    tool: 'md5sum',
    platform: 'linux',
    display: String,
    onBytes() {},
    warn,
  });
  const reader = new TarReader((each) => extractor.add(each));
  const archive = Buffer.concat([fileName ? Buffer.of() : entry('Directory', './'), ...entries, END_OF_ARCHIVE]);
  try {
    for (let start = 0; start < archive.length; start += chunkBytes)
      reader.write(archive.subarray(start, start + chunkBytes));
    extractor.createLinks();
    moveIntoPlace(root, destination);
    return warnings;
  } finally {
    extractor.close();
    fs.rmSync(staging, { recursive: true });
  }
}

test.for([
  ['a name with ..', () => [entry('File', 'a/../../../outside/secret')]],
  ['an absolute name', (outside) => [entry('File', `${outside}/secret`)]],
  ['a pax name with ..', () => [new Pax({ path: '../../outside/secret' }).encode(), entry('File', 'a')]],
  ['a file below a link', (outside) => [entry('SymbolicLink', 'a', outside), entry('File', 'a/secret')]],
  ['a file over a link', (outside) => [entry('SymbolicLink', 'a', `${outside}/secret`), entry('File', 'a')]],
  ['a link below a link', (outside) => [entry('SymbolicLink', 'a', outside), entry('SymbolicLink', 'a/b', 'x')]],
  ['a link in place of the top', (outside) => [entry('SymbolicLink', '.', outside)]],
  ['a hard link to a file outside', (outside) => [entry('Link', 'a', `${outside}/secret`), entry('File', 'a')]],
  ['a hard link through a link', (outside) => [entry('SymbolicLink', 'a', outside), entry('Link', 'b', 'a/secret')]],
  ['one name twice', () => [entry('File', 'a'), entry('File', './a')]],
])('an archive with %s is refused', ([_, entries], { sandbox }) => {
  sandbox.write('area/outside/secret', 'old');
  const area = join(sandbox.dir, 'area');
  expect(() => unpack(entries(`${area}/outside`), `${area}/copy`)).toThrow(UserError);
  expect(treeOf(area)).toEqual({ outside: '/', 'outside/secret': 'old' });
});

test('no two archives in a row change anything outside the destination', async ({ sandbox }) => {
  const secret = sandbox.write('area/outside/secret', 'old');
  const area = join(sandbox.dir, 'area');
  const name = fc.constantFrom('a', 'b', 'a/b', 'a/secret', 'b/secret', 'a/b/secret');
  const target = fc.oneof(name, fc.constantFrom('..', '../outside', '../../outside', `${area}/outside`, secret));
  const type = fc.constantFrom('File', 'Directory', 'SymbolicLink', 'SymbolicLink', 'Link');
  const archive = fc.array(fc.tuple(type, name, target), { minLength: 1, maxLength: 3 });
  let accepted = 0;
  const property = fc.property(fc.tuple(archive, archive), (archives) => {
    for (const entries of archives) {
      try {
        unpack(
          entries.map((fields) => entry(...fields)),
          `${area}/copy`,
        );
        accepted++;
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
      }
    }
    expect(fs.statSync(secret).nlink).toBe(1);
    fs.rmSync(`${area}/copy`, { recursive: true, force: true });
    expect(treeOf(area)).toEqual({ outside: '/', 'outside/secret': 'old' });
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
  expect(accepted).toBeGreaterThan(40);
});

test('a link that is in the destination is replaced or refused, never followed', ({ sandbox }) => {
  const secret = sandbox.write('outside/secret', 'old');
  const copy = join(sandbox.dir, 'copy');
  unpack([entry('SymbolicLink', 'file', secret), entry('SymbolicLink', 'folder', `${sandbox.dir}/outside`)], copy);
  expect(() => unpack([entry('File', 'a'), entry('File', 'folder/secret')], copy)).toThrow(/folder" is a link/);
  expect(() => localDestination({ kind: 'folder', name: 'folder' }, copy, false, 'linux')).toThrow(/is a link/);
  unpack([entry('File', 'file')], copy);
  expect(treeOf(copy)).toEqual({ file: 'new', folder: `-> ${sandbox.dir}/outside` });
  expect(sandbox.read('outside/secret')).toBe('old');
});

test('in place of a single file, nothing else is accepted', ({ sandbox }) => {
  for (const other of [entry('File', './b'), entry('SymbolicLink', './a', '/'), entry('Directory', './a')]) {
    expect(() => unpack([other], `${sandbox.dir}/copy`, { fileName: 'a' })).toThrow(/not inside the source/);
  }
});

test.for([1, 511, 4096])(
  'names survive chunks of %i bytes; devices and setuid bits do not',
  (chunkBytes, { sandbox }) => {
    const long = Buffer.from(`${'模'.repeat(80)}/`.repeat(3) + 'x').toString('latin1');
    const entries = [
      tarHeader({ path: long, size: 0, isExecutable: false }),
      entry('File', `${'p'.repeat(90)}/${'q'.repeat(90)}`),
      entry('File', 'tool', '', 0o4755),
      entry('Link', 'same', './tool'),
      entry('CharacterDevice', 'tty'),
    ];
    const copy = `${sandbox.dir}/copy`;
    expect(unpack(entries, copy, { chunkBytes })).toEqual(['skipped "tty", which is not a file, a folder or a link']);
    expect(treeOf(copy)).toMatchObject({ [long]: '', [`${'p'.repeat(90)}/${'q'.repeat(90)}`]: 'new', same: 'new' });
    expect([fs.statSync(`${copy}/tool`).mode & 0o7700, fs.statSync(`${copy}/tool`).nlink]).toEqual([0o700, 2]);
  },
);

test('a damaged header and a full disk are errors', ({ sandbox }) => {
  expect(() => unpack([entry('File', 'a').fill('b', 0, 1)], `${sandbox.dir}/copy`)).toThrow(DamagedArchive);
  vi.mocked(fs.writeSync).mockImplementationOnce(() => {
    throw Object.assign(new Error('ENOSPC'), { code: 'ENOSPC', syscall: 'write' });
  });
  expect(() => unpack([entry('File', 'a')], `${sandbox.dir}/copy`)).toThrow('cannot write "a": the disk is full');
});

test.for(['..\\x', 'a/C:x', 'file:stream', 'a/.. ', 'a/NUL', 'com1.txt'])(
  'only Windows refuses the name %s',
  (name) => {
    expect(entryPath(name, 'linux')).toBe(name);
    expect(() => entryPath(name, 'win32')).toThrow(/Windows does not allow/);
  },
);
