import { once } from 'node:events';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { createServer } from 'node:net';
import { describe, expect, onTestFinished, vi } from 'vitest';
import { test, WITHOUT_GIT } from './project.ts';

/** Has a function of node:fs call `before` first. */
function spyOnFs(name, before) {
  const original = fs[name];
  const spy = vi.spyOn(fs, name).mockImplementation((path, ...rest) => (before(String(path)), original(path, ...rest)));
  syncBuiltinESMExports();
  onTestFinished(() => (spy.mockRestore(), syncBuiltinESMExports()));
}

describe.for([
  ['in a repository', true, {}],
  ['in a repository, without git', true, WITHOUT_GIT],
  ['outside a repository', false, {}],
])('%s', ([, isRepository, options]) => {
  const filesOf = (project) => (isRepository ? project.commit() : project).files(options);

  test('.gitignore files count, the nearest first', async ({ project }) => {
    project.write({ '.gitignore': '*.log\r\n/data/\n# a.py\nvoilà\n', 'src/.gitignore': '!keep.log\n/local' });
    project.write(['a.py', 'a.log', 'A.LOG', 'voilà', 'data/x', 'src/data/x', 'src/keep.log', 'src/local', '...']);
    expect(await filesOf(project)).toEqual([
      '...',
      '.gitignore',
      'A.LOG',
      'a.py',
      'src/.gitignore',
      'src/data/x',
      'src/keep.log',
    ]);
  });

  test('.kjobignore leaves files out, and adds them back even from an ignored folder', async ({ project }) => {
    const kjobignore = ['docs/', '!*.so', '!data/*/small.csv', '!build/', '!out/**/*.json', '*.o', '.*ignore'];
    project.write({ '.gitignore': 'data/\nbuild/\nout/\n*.so', '.kjobignore': kjobignore.join('\n') });
    project.write(['a.py', 'a.so', 'docs/a.md', 'data/a/small.csv', 'data/a/large.csv', 'data/b.so']);
    project.write(['build/lib/a.py', 'build/a.o', 'out/a/b/c.json', 'out/a/b/c.txt']);
    expect(await filesOf(project)).toEqual(
      ['a.py', 'a.so', 'build/lib/a.py', 'data/a/small.csv', 'out/a/b/c.json', 'data/b.so'].sort(),
    );
  });

  test('a .kjobignore that names what to keep does not add what git ignores there', async ({ project }) => {
    project.write({ '.gitignore': '.env', '.kjobignore': '/*\n!/src/' }).write(['a.py', 'src/b.py', 'src/.env']);
    expect(await filesOf(project)).toEqual(['src/b.py']);
  });

  test('virtual environments and .git never go, whatever their names', async ({ project }) => {
    project.write({ '.kjobignore': '!*' });
    project.write(['venv/is-code.py', 'py/pyvenv.cfg', 'py/lib/a.py', 'a/env/conda-meta/history', 'a/env/bin/python']);
    expect(await filesOf(project)).toEqual(['.kjobignore', 'venv/is-code.py']);
  });

  test('an ignored folder is never opened', async ({ project }) => {
    project.write({ '.gitignore': 'data/', '.kjobignore': '!*.so\nruns/' }).write(['src/a', 'data/a/b', 'runs/a/b']);
    const opened = [];
    spyOnFs('opendirSync', (path) => opened.push(path.replace(project.dir, '')));
    await filesOf(project);
    expect(opened).toEqual(['/', '/src/']);
  });

  test('a pipe or a socket is refused, unless it is ignored', async ({ project }) => {
    project.write({ '.gitignore': '*.sock\n' }).write(['a.py']);
    const socket = createServer().listen(`${project.dir}/a.sock`);
    onTestFinished(() => void socket.close());
    await once(socket, 'listening');
    expect(await filesOf(project)).toEqual(['.gitignore', 'a.py']);
    project.shell('mkfifo pipe');
    expect(await project.refusal(options)).toBe(
      '--code cannot send "DIR/pipe": it is a named pipe. Remove it, or list it in .kjobignore.',
    );
    project.write({ '.gitignore': 'pipe' });
    expect(await project.refusal(options)).toContain('"DIR/a.sock": it is a socket');
  });
});

test("git's list: tracked though ignored, untracked, not deleted, and every source of patterns", async ({
  project,
  sandbox,
}) => {
  project.write(['tracked.log', 'deleted', 'was-file']).commit();
  sandbox.write('.config/git/ignore', '*.swp');
  project.shell('rm deleted was-file');
  project.write({ '.gitignore': '*.log', '.git/info/exclude': 'notes' });
  project.write(['new.log', 'a.swp', 'notes', 'new/a', 'was-file/a']);
  expect(await project.files()).toEqual(['.gitignore', 'new/a', 'tracked.log', 'was-file/a']);
});

test.for([{}, WITHOUT_GIT])("a folder below the root has the root's patterns (%#)", async (options, { project }) => {
  project.write({ '.gitignore': '*.log\n/a*/data', 'a[1]/.kjobignore': '/top\na*/\n' }).write(['a[1]/x']).commit();
  project.write(['other', 'a[1]/x.log', 'a[1]/data/x', 'a[1]/top', 'a[1]/src/top']);
  expect(await project.files({ ...options, folder: 'a[1]' })).toEqual(['.kjobignore', 'src/top', 'x']);
});

test('a submodule and a nested repository are listed by their own rules', async ({ project }) => {
  project.write({ 'origin/.gitignore': '*.tmp', 'origin/a.log': '' }).commit('origin');
  project.write({ '.gitignore': '*.log\norigin' }).commit();
  project.shell('git submodule add -q "$PWD/origin" sub && git commit -qm sub && git clone -q origin nested');
  project.write(['sub/a.tmp', 'sub/new', 'nested/a.tmp']);
  expect(await project.files()).toEqual([
    ...['.gitignore', '.gitmodules', 'nested/.gitignore', 'nested/a.log'],
    ...['sub/.gitignore', 'sub/a.log', 'sub/new'],
  ]);
});

test('a linked work tree with a sparse checkout, from inside a git hook', async ({ project }) => {
  project.write(['a/x', 'b/x']).commit();
  project.shell('git worktree add -q ../tree && cd ../tree && git sparse-checkout set a');
  const { code, notices } = await project.read({ folder: '../tree', env: { GIT_DIR: '/absent' } });
  expect([code.files, code.mark.commit.hasLocalChanges, notices]).toEqual([['a/x'], false, []]);
});

test('where git fails, .gitignore files count, with a notice', async ({ project }) => {
  project.write({ '.gitignore': 'b', a: '', b: '' }).commit().write({ '.git/index': 'damaged' });
  const { code, notices } = await project.read();
  expect(code.files).toEqual(['.gitignore', 'a']);
  expect(notices).toEqual([expect.stringMatching(/^git cannot list .*, so only its .gitignore files count: .*index/)]);
});

test('the commit is recorded, with whether what is sent differs from it', async ({ project }) => {
  const commit = async () => (await project.read({ folder: 'app' })).code.mark.commit;
  project.write({ '.gitignore': '*.log', 'app/a': '1', 'app/b': '', other: '' }).shell('git init -q');
  expect(await commit()).toBeUndefined();
  const id = project.commit().shell('git rev-parse HEAD').trim();
  project.shell('touch app/a app/x.log; echo 2 >other');
  expect(await commit()).toEqual({ id, hasLocalChanges: false });
  for (const change of ['echo 2 >app/a', 'touch app/new', 'rm app/b', 'chmod +x app/a']) {
    project.shell(`git checkout -q . && git clean -qf && ${change}`);
    expect(await commit(), change).toEqual({ id, hasLocalChanges: true });
  }
});

test.for(['lfs', 'a=b'])(
  "no program that the repository's config names is run (filter %s)",
  async (filter, { project }) => {
    project.write({ '.gitattributes': `* filter=${filter}`, a: '1', 'sub/.gitattributes': '* filter=x' });
    project.commit('sub').commit();
    const program = `touch ${project.dir}/../ran; cat`;
    project.shell(`for key in core.fsmonitor 'filter.${filter}.clean'; do git config "$key" '${program}'; done
    git config 'filter.${filter}.required' true; git -C sub config filter.x.clean '${program}'
    touch -d 2001-01-01 a sub/.gitattributes`);
    const { code } = await project.read();
    expect(project.shell('ls ..')).not.toContain('ran');
    // A filter that cannot be turned off keeps kjob from asking.
    expect(code.mark.commit.hasLocalChanges).toBe(filter !== 'lfs');
    expect(project.shell('git status >/dev/null </dev/null; ls ..')).toContain('ran');
  },
);

test.for([
  ['ln -s /etc/passwd link', 'it links to /etc/passwd, outside the folder'],
  ['ln -s ../absent link', 'outside the folder'],
  ['ln -s . here && ln -s here/.. link', 'outside the folder'],
  ['ln -s link link', 'it is a loop of symbolic links'],
])('%s is refused', async ([script, why], { project }) => {
  project.write(['a']).shell(script);
  expect(await project.refusal()).toMatch(new RegExp(`"DIR/link": .*${why}`));
});

test.for([
  ['openSync', 'src/a'],
  ['opendirSync', 'src/'],
])('what %s may not read is named', async ([call, path], { project }) => {
  project.write(['src/a']);
  // Tests may run as root, whom no mode stops.
  spyOnFs(call, (opened) => {
    if (opened.endsWith(path)) throw Object.assign(new Error('denied'), { code: 'EACCES' });
  });
  expect(await project.refusal()).toBe(`cannot read "DIR/${path}": permission is denied. Check its permissions.`);
});

test.for(['echo more >>a', ': >a', 'echo 2 >a; touch -d 2001-01-01 a', 'echo 1 >b; mv b a'])(
  'a file that changes while it is packed is refused: %s',
  async (change, { project }) => {
    project.write({ a: '1\n' });
    spyOnFs('openSync', (path) => path.endsWith('/a') && project.shell(change));
    expect(await project.refusal()).toMatch(/^"DIR\/a" changed while --code was reading it/);
  },
);

test('a path that is absent, a file, or all ignored is refused', async ({ project }) => {
  project.write({ '.gitignore': '*' });
  expect(await project.refusal({ folder: 'absent' })).toMatch(/^cannot read --code "DIR\/absent": it does not exist/);
  expect(await project.refusal({ folder: '.gitignore' })).toMatch(/is not a folder.*--upload/);
  expect(await project.refusal()).toMatch(/holds no file that is not ignored/);
});
