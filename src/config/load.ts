import { dirname } from 'node:path';
import { decodeText } from '../support/decode-text.ts';
import { UserError } from '../support/errors.ts';
import type { GivenFlags } from '../support/flags.ts';
import { explainFileError, readCappedSync } from '../support/read-file.ts';
import { listed } from '../support/text.ts';
import { checkInsideProject } from './confine.ts';
import { withoutConflicts, type FlagChecker } from './conflicts.ts';
import { withEnvFilesRead } from './env-files.ts';
import { PROJECT_FILE, type ConfigHost } from './find.ts';
import type { ConfigFile, FileLayer, Layer } from './layer.ts';
import { toGivenFlags, withoutReplaced } from './merge.ts';
import { parseConfig, type ConfigKeys, type ParsedConfig } from './parse.ts';
import { withAbsolutePaths } from './paths.ts';

const MAX_BYTES = 64 * 1024;

export type ConfigOptions = { profile: string | undefined; keys: ConfigKeys; checker: FlagChecker; host: ConfigHost };

/** Adds what `files` set to the flags of the command line. `summary` says what came from where, if anything did. */
export async function applyConfig(
  commandLine: GivenFlags,
  files: readonly ConfigFile[],
  { profile, keys, checker, host }: ConfigOptions,
): Promise<{ given: GivenFlags; summary: string }> {
  const { table } = checker;
  const configs = files.map((file) => parseConfig(readConfigFile(file), file, keys));
  const defaults: Layer[] = [];
  for (const layer of [...configs.map((config) => config.defaults), ...profileLayers(configs, profile)]) {
    const environment = layer.file.owner === 'user' ? host.env : undefined;
    defaults.push(await withEnvFilesRead(withAbsolutePaths(layer, table, host), host, environment));
  }
  const settings = Object.entries(commandLine).flatMap(([flag, values]) =>
    [values].flat().map((value) => ({ flag, value })),
  );
  let top: Layer = { name: 'the command line', settings };
  const setsVariables = defaults.some((layer) => layer.settings.some(({ flag }) => table[flag]?.syntax === 'variable'));
  // The command refuses to read stdin twice, and must still see that it was asked to.
  const namesStdinTwice = settings.filter(({ value }) => value === '-').length > 1;
  if (setsVariables && !namesStdinTwice) top = await withEnvFilesRead(top, host, host.env);

  const { layers, notes } = withoutConflicts(withoutReplaced([...defaults, top], table, host.platform), checker);
  return {
    given: toGivenFlags(
      layers.flatMap((layer) => layer.settings),
      table,
    ),
    summary: [...layers.slice(0, -1).flatMap(describeLayer), ...notes].join('; '),
  };
}

function readConfigFile({ path, name, owner }: ConfigFile): string {
  if (owner === 'project') checkInsideProject(path, dirname(path), { shownAs: name, followsLinks: false });
  try {
    const bytes = readCappedSync(path, MAX_BYTES);
    if (bytes) return decodeText(bytes, name);
  } catch (error) {
    throw explainFileError(error, name);
  }
  throw new UserError(`${name} is larger than 64 KiB, which is the limit for a file of defaults`, {
    nextStep: 'Move long lists to files of their own, and name them with env-file or params.',
  });
}

function profileLayers(configs: readonly ParsedConfig[], profile: string | undefined): FileLayer[] {
  if (profile === undefined) return [];
  const layers = configs.flatMap(({ profiles }) => profiles.get(profile) ?? []);
  if (layers.length > 0) return layers;
  const known = [...new Set(configs.flatMap(({ profiles }) => [...profiles.keys()]))];
  const searched = configs.map(({ defaults }) => defaults.name).join(' or ');
  throw new UserError(
    `there is no profile "${profile}"${searched ? ` in ${searched}` : `, and no ${PROJECT_FILE} here`}`,
    {
      nextStep: known.length > 0 ? `Use one of: ${known.join(', ')}.` : `Add it under "profiles:" in ${PROJECT_FILE}.`,
    },
  );
}

function describeLayer({ name, settings }: Layer): string[] {
  const keys = new Set(settings.map(({ key, flag }) => key ?? flag));
  return keys.size > 0 ? [`${name} sets ${listed([...keys], Infinity)}`] : [];
}
