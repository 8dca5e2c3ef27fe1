import { toJson } from '../support/json.ts';
import { defineCommand } from './command.ts';
import { JSON_FLAG } from './common/flags.ts';

export default defineCommand({
  about: ['Print the version'],
  usage: ['version [flags]'],
  examples: [['Print it as JSON', 'kubectl kjob version -o json']],
  flags: JSON_FLAG,
  run: async ({ flags }, { console, version }) =>
    console.write(flags.output ? toJson({ version }, 2) : `kubectl-kjob ${version}\n`),
});
