import { execFileSync } from 'node:child_process';
import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { GLOBAL_FLAGS } from '../../src/commands/global-flags.ts';
import { RUN_FLAGS } from '../../src/commands/run/flags.ts';
import { maySet } from '../../src/config/parse.ts';
import { isLocalPath } from '../../src/support/flags.ts';
import { test, USER_FILE } from './project.ts';

const flags = Object.entries(RUN_FLAGS);
const namesOf = (isWanted) => flags.filter(([name, flag]) => isWanted(flag, name)).map(([name]) => name);
const PROJECT_PATHS = namesOf((flag) => isLocalPath(flag) && maySet('project', flag));

test("a new flag is closed to a project's file, and every local path is marked as one", () => {
  expect(maySet('project', { kind: 'text', group: 'New', describe: 'New' })).toBe(false);
  const looksLocal = ({ value = '' }) => /FILE|DIR|LOCAL/.test(value) && !value.startsWith('pvc/');
  expect(namesOf((flag) => looksLocal(flag) && maySet('project', flag))).toEqual(PROJECT_PATHS);
  expect(namesOf((flag) => /local value|--env\b/.test(flag.describe) && flag.syntax !== 'variable')).toEqual([]);
  // These three delete only the Job that the same run creates.
  expect(namesOf((flag) => flag.dangerous && maySet('project', flag))).toEqual(['ttl', 'rm', 'rm-on']);
});

test.for(Object.keys(GLOBAL_FLAGS))('no file sets %s', async (name, { sandbox, project }) => {
  sandbox.write(USER_FILE, `${name}: a`);
  expect(await project.refusal()).toContain(`config.yaml, line 1: no file may set ${name}`);
});

test.for([
  ['server: https://localhost:1', 'no file may set server'],
  ['dry-run: client', 'no file may set dry-run'],
  ['result-file: README.md', "a project's file may not set result-file"],
  ['summary-file: README.md', "a project's file may not set summary-file"],
  ['replace: true', "a project's file may not set replace"],
  ['replace-failed: true', "a project's file may not set replace-failed"],
  ['filename: job.yaml', "a project's file may not set filename"],
  ['from: job/yours', "a project's file may not set from"],
  ['env: [MY_TOKEN]', 'may not take MY_TOKEN from your environment'],
  ['secret-env: MY_TOKEN', 'may not take MY_TOKEN from your environment'],
  ['secret-env: hunter2', 'may not take a value from your environment'],
  ['profiles: {unused: {env: [MY_TOKEN]}}', 'may not take MY_TOKEN from your environment'],
  ['env-file: vars', 'may not take a value from your environment'],
])("a project's file is refused for %s", async ([text, message], { sandbox, project }) => {
  sandbox.env.MY_TOKEN = 'hunter2';
  project.write('vars', 'A=1\nexport MY_TOKEN');
  project.write('.kjob.yaml', `image: i\n${text}`);
  const stderr = await project.refusal();
  expect(stderr).toContain('.kjob.yaml, line 2: ');
  expect(stderr).toContain(message);
  expect(stderr).not.toContain('hunter2');
});

test.for(PROJECT_PATHS)("%s stays in the project's folder", async (name, { sandbox, project }) => {
  const outside = sandbox.write('private/key', 'A=1');
  project.write('.git/config', 'A=1');
  symlinkSync(outside, project.pathFor('file-link'));
  symlinkSync('../private', project.pathFor('folder-link'));
  symlinkSync('../absent', project.pathFor('broken-link'));
  symlinkSync('.git/config', project.pathFor('git-link'));
  execFileSync('mkfifo', [project.pathFor('pipe')]);
  for (const [path, message] of [
    [outside, "is outside the project's folder"],
    ['../private/key', "is outside the project's folder"],
    ['a/../../repo-other', "is outside the project's folder"],
    ['~/private/key', "is outside the project's folder"],
    ['file-link', "links to a path outside the project's folder"],
    ['folder-link/key', "links to a path outside the project's folder"],
    ['folder-link/new/deeper', "links to a path outside the project's folder"],
    ['broken-link', 'is a broken link'],
    ['.git/config', 'is inside .git'],
    ['git-link', 'links to a path inside .git'],
    ['pipe', 'is neither a file nor a folder'],
    ['-', 'may not name stdin'],
  ]) {
    project.write('.kjob.yaml', `image: i\n${name}: "${path}"`);
    expect(await project.refusal(), path).toMatch(new RegExp(`line 2: .*${message}`));
  }
});

test.for([
  ['upload: ../private:/data', undefined, 'is outside'],
  ['upload: .', ['a/b/c/link', '../../../.git'], '"a/b/c/link" links to a path inside .git'],
  ['log-dir: logs', ['logs/train', '../../private'], '"logs/train" links to a path outside'],
  ['log-dir: logs', ['logs/.kjob/train', '../../../private'], '"logs/.kjob/train" links to a path outside'],
])('%s is refused with the link %j', async ([text, link, message], { sandbox, project }) => {
  sandbox.write('private/key', 'A=1');
  if (link) symlinkSync(link[1], project.pathFor(link[0]));
  project.write('.kjob.yaml', `image: i\n${text}`);
  expect(await project.refusal()).toContain(message);
});

test('code may hold an ignored link to the outside, as a virtual environment does, but sends none', async ({
  sandbox,
  project,
}) => {
  const python = sandbox.write('python', '');
  project.write('.kjob.yaml', 'image: i\ncode: .');
  project.write('.venv/pyvenv.cfg', '');
  symlinkSync(python, project.pathFor('.venv/bin/python'));
  expect((await project.plan()).container.workingDir).toBe('/workspace');
  symlinkSync(python, project.pathFor('link'));
  expect(await project.refusal()).toMatch(/cannot send .*link.*outside the folder/);
});

test("a colon in the folder's name cannot make an upload name another path", async ({ sandbox, project }) => {
  symlinkSync(sandbox.write('key', 'secret'), project.pathFor('a'));
  project.write('a:/.kjob.yaml', 'image: i\nupload: file');
  project.enter('a:');
  expect(await project.refusal()).toContain('holds ":/"');
});

test('the file itself may not be a link to one outside', async ({ sandbox, project }) => {
  symlinkSync(sandbox.write('credentials', 'hunter2: a'), project.pathFor('.kjob.yaml'));
  expect(await project.refusal()).toContain(`".kjob.yaml" links to a path outside the project's folder`);
  rmSync(join(project.dir, '.kjob.yaml'));
  symlinkSync(project.write('configs/gpu.yaml', 'image: linked'), project.pathFor('.kjob.yaml'));
  expect((await project.plan()).container.image).toBe('linked');
});

test("the user's file may name any path and take local values", async ({ sandbox, project }) => {
  Object.assign(sandbox.env, { A: 'a', B: 'b' });
  sandbox.write('vars', 'B');
  sandbox.write('.config/kjob/beside', 'C=c');
  sandbox.write(USER_FILE, 'image: i\nenv: [A]\nenv-file: [~/vars, beside]');
  expect((await project.plan()).env).toMatchObject({ A: 'a', B: 'b', C: 'c' });
});

test('code: . is not refused for a link that --code leaves out, and is for one that it would send', async ({
  sandbox,
  project,
}) => {
  project.write('.kjob.yaml', 'image: i\ncode: .');
  project.write('.venv/pyvenv.cfg', '');
  symlinkSync(sandbox.write('python', ''), project.pathFor('.venv/python'));
  expect((await project.plan()).container.workingDir).toBe('/workspace');
  symlinkSync(sandbox.write('key', 'secret'), project.pathFor('key'));
  expect(await project.refusal()).toContain('outside the folder');
});
