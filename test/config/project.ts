import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { partsOf } from '../manifest/planning.ts';
import { test as inProcessTest } from '../support/in-process.ts';
import { until } from '../support/until.ts';

export const USER_FILE = '.config/kjob/config.yaml';

/** Its `project` is a repository in the sandbox's folder `repo`, which is the current folder. */
export const test = inProcessTest.extend({
  async project({ sandbox, kjob }, use) {
    const [before, dir] = [process.cwd(), join(sandbox.dir, 'repo')];
    const enter = (folder) => {
      mkdirSync(join(dir, folder), { recursive: true });
      process.chdir(join(dir, folder));
    };
    const run = async (line, expected) => {
      const command = kjob(['run', '--dry-run=client', '-ojson', ...line.split(' ').filter(Boolean)]);
      // A dry run needs no clock, and the fake one would not wait for git.
      await until(() => command.code !== undefined);
      return command.expect(expected);
    };
    mkdirSync(join(dir, '.git'), { recursive: true });
    enter('.');
    await use({
      dir,
      enter,
      write: (name, text) => sandbox.write(join('repo', name), text),
      pathFor: (name) => (mkdirSync(dirname(join(dir, name)), { recursive: true }), join(dir, name)),
      /** The first Job of a dry run. */
      async plan(line = '') {
        const { json, stderr } = await run(line, { code: 0 });
        const objects = json.items ?? [json];
        const jobs = objects.filter(({ kind }) => kind === 'Job');
        return { ...partsOf({ job: jobs[0], owned: objects.filter(({ kind }) => kind !== 'Job') }), jobs, stderr };
      },
      refusal: async (line = '') => (await run(line, { code: 125, stdout: '' })).stderr,
    });
    process.chdir(before);
  },
});
