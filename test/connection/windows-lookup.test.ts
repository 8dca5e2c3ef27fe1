import { win32 } from 'node:path';
import { expect, test } from 'vitest';
import { findWindowsProgram } from '../../src/support/windows-lookup.ts';
import { Clock } from '../../src/support/clock.ts';
import { explain } from '../../src/support/errors.ts';
import { test as sandboxTest } from '../support/fixtures.ts';
import { connectFrom, pluginRuns, pluginUser, writeKubeconfig } from './connecting.ts';
import { webServer } from './servers.ts';

const FILES = ['C:/repo/aws.exe', 'C:/repo/bin/aws.exe', 'C:/tools/aws', 'C:/tools/aws.cmd', 'C:/new tools/aws.exe'];
/** The current folder is C:\repo. */
const isFile = (path) => FILES.includes(win32.resolve('C:/repo', path).replaceAll('\\', '/'));

test.each([
  ['aws', { Path: 'C:\\tools' }, 'C:\\tools\\aws.cmd'],
  ['aws', { PATH: '.;;bin;C:bin;"C:\\new tools";C:\\tools' }, 'C:\\new tools\\aws.exe'],
  ['aws', { PATH: 'C:\\tools;C:\\new tools', PATHEXT: '.EXE' }, 'C:\\new tools\\aws.exe'],
  ['aws.cmd', { PATH: 'C:\\tools' }, 'C:\\tools\\aws.cmd'],
  ['C:\\tools\\aws', {}, 'C:\\tools\\aws.cmd'],
  ['aws', { PATH: 'C:\\empty;.' }, undefined],
  ['aws.exe', {}, undefined],
  ['C:aws', { PATH: 'C:\\tools' }, undefined],
])('%s with %j is %s', (command, env, path) => {
  expect(findWindowsProgram(command, env, isFile)).toBe(path);
});

sandboxTest('on Windows, a plugin that the lookup does not find is never started', async ({ sandbox }) => {
  const { port } = await webServer(sandbox, (_, response) => response.end());
  writeKubeconfig(sandbox, port, { user: pluginUser(sandbox, { installHint: 'Install login.' }) });
  const clock = new Clock();
  const { text } = await connectFrom(sandbox, {}, { host: { env: sandbox.env, platform: 'win32', stdin: {}, clock } });
  expect(await text().catch(explain)).toMatch(/login was not found. Install login\.$/);
  expect(pluginRuns(sandbox)).toBe(0);
});
