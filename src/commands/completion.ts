import { chmodSync, existsSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { explain, UserError } from '../support/errors.ts';
import { LOCAL_PATH } from '../support/flags.ts';
import { defineCommand } from './command.ts';

const FILE = 'kubectl_complete-kjob';
const SCRIPT = `#!/bin/sh
# Completes "kubectl kjob". Save this as an executable named ${FILE} on your PATH.
exec kubectl-kjob __complete "$@" 2>/dev/null
`;

export default defineCommand({
  about: [
    'Set up completion of commands, flags, Jobs and queues',
    `kubectl completes a plugin through an executable named ${FILE}, which krew does not install. This prints it, or installs it beside the plugin. It works in every shell in which kubectl's own completion is set up.`,
  ],
  usage: ['completion [flags]'],
  examples: [['Set it up', 'kubectl kjob completion --install']],
  flags: {
    install: {
      kind: 'switch',
      group: 'Output',
      describe: 'Write the script beside kubectl-kjob instead of printing it',
    },
    dir: {
      kind: 'text',
      value: 'DIR',
      complete: LOCAL_PATH,
      group: 'Output',
      describe: 'Write the script to this folder instead',
    },
  },
  // Other tools need the name of the shell, so it is accepted. The script is the same for every shell.
  positionals: { min: 0, max: 1, describe: 'the name of a shell' },
  async run({ flags }, { console, host }) {
    if (!flags.install && flags.dir === undefined) return console.write(SCRIPT);
    if (host.platform === 'win32')
      throw new UserError('the script needs sh, so it cannot be installed on Windows', { nextStep: 'Use it in WSL.' });
    const nextStep = 'Use --dir to choose a writable folder on PATH.';
    const dir =
      flags.dir ??
      host.env['PATH']?.split(delimiter).find((folder) => folder && existsSync(join(folder, 'kubectl-kjob')));
    if (dir === undefined) throw new UserError('kubectl-kjob is not on PATH', { nextStep });
    try {
      writeFileSync(join(dir, FILE), SCRIPT);
      chmodSync(join(dir, FILE), 0o755);
    } catch (error) {
      throw new UserError(`cannot write to ${dir}: ${explain(error)}`, { nextStep });
    }
    console.say(`wrote ${join(dir, FILE)}`);
  },
});
