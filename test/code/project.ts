import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { readCode } from '../../src/code/read-code.ts';
import { explain, UserError } from '../../src/support/errors.ts';
import { test as sandboxTest } from '../support/fixtures.ts';
import type { Sandbox } from '../support/sandbox.ts';

const AUTHOR = '[user]\nname = test\nemail = test@example.com\n[protocol "file"]\nallow = always\n';

/** The folder `project` in a sandbox. */
export class Project {
  readonly dir: string;
  readonly #sandbox: Sandbox;

  constructor(sandbox: Sandbox) {
    this.#sandbox = sandbox;
    this.dir = join(sandbox.dir, 'project');
    sandbox.write('.gitconfig', AUTHOR);
  }

  /** A list of paths gives each file its path as its content. */
  write(files): this {
    const entries = Array.isArray(files) ? files.map((path) => [path, path]) : Object.entries(files);
    for (const [path, content] of entries) this.#sandbox.write(`project/${path}`, content);
    return this;
  }

  shell(script: string): string {
    const options = { cwd: this.dir, env: this.#sandbox.env, encoding: 'latin1', stdio: 'pipe' } as const;
    return execFileSync('bash', ['-ec', script], options);
  }

  commit(folder = '.'): this {
    this.#sandbox.needsPrograms('git');
    this.shell(`cd '${folder}' && git init -q && git add . && git commit -qm change`);
    return this;
  }

  read({ folder = '.', env = {}, platform = 'linux', signal = new AbortController().signal } = {}) {
    return readCode(join(this.dir, folder), { env: { ...this.#sandbox.env, ...env }, platform, signal });
  }

  async files(options?): Promise<string[]> {
    return (await this.read(options)).code.files;
  }

  /** The text of the `UserError`, with the folder's path as DIR. */
  async refusal(options?): Promise<string> {
    const error = await this.read(options).then(
      () => new Error('it was not refused'),
      (cause) => cause,
    );
    if (!(error instanceof UserError)) throw error;
    return explain(error).replaceAll(this.dir, 'DIR');
  }
}

export const WITHOUT_GIT = { env: { PATH: '/absent' } };

export const test = sandboxTest.extend<{ project: Project }>({
  project: ({ sandbox }, use) => use(new Project(sandbox)),
});
