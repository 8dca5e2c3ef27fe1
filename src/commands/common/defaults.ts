import { relative, resolve } from 'node:path';
import { closest } from '../../cli/closest.ts';
import { findConfigFiles, findInProject, PROJECT_FILE } from '../../config/find.ts';
import { withDefaults, type FlagTable, type GivenFlags } from '../../support/flags.ts';
import type { App } from '../app.ts';
import type { Invocation } from '../command.ts';
import { GLOBAL_FLAGS } from '../global-flags.ts';
import { checkExclusiveFlags, type CONFIG_FLAGS } from './flags.ts';

/** Returns the invocation with the defaults of `.kjob.yaml` and of the user's file. `check` throws for bad flags. */
export async function withConfig<Table extends FlagTable & typeof CONFIG_FLAGS>(
  app: App,
  invocation: Invocation<Table>,
  table: Table,
  check: (flags: Invocation<Table>['flags']) => void,
): Promise<Invocation<Table>> {
  const { given, names, command } = invocation;
  const profile = given['profile'] as string | undefined;
  checkExclusiveFlags(given, [['profile', 'no-config', 'a profile is part of the files']]);
  const hasOwnSource = given['filename'] !== undefined || given['from'] !== undefined;
  if (given['no-config'] || (hasOwnSource && profile === undefined)) return invocation;

  const notify = (message: string): void => app.report({ type: 'notice', job: null, message });
  const cwd = resolve();
  const files = findConfigFiles(cwd, app.host);
  const misnamed = files.some(({ owner }) => owner === 'project') ? undefined : findInProject(cwd, '.kjob.yml');
  if (misnamed) notify(`warning: ${relative(cwd, misnamed)} is not read; rename it to ${PROJECT_FILE}`);
  if (files.length === 0 && profile === undefined) return invocation;

  const [{ applyConfig }, suggest] = await Promise.all([import('../../config/load.ts'), keySuggester(table)]);
  const allFlags = { ...table, ...GLOBAL_FLAGS };
  const flagsOf = (values: GivenFlags): Invocation<Table>['flags'] => withDefaults(allFlags, values);
  const result = await applyConfig(given, files, {
    profile,
    keys: { table, globalFlags: GLOBAL_FLAGS, suggest },
    checker: { table: allFlags, check: (values) => check(flagsOf(values)), minimal: { image: 'image' } },
    host: app.host,
  });
  if (result.summary) notify(result.summary);
  return { flags: flagsOf(result.given), given, names, command };
}

async function keySuggester(table: FlagTable): Promise<(key: string) => string> {
  const { SUBMITTING_HINTS } = await import('../hints/submitting.ts');
  const keys = [...Object.keys(table).filter((name) => table[name]?.inFiles !== 'none'), 'profiles', 'version'];
  const harmless = keys.filter((name) => !table[name]?.dangerous);
  return (key) => {
    if (key === 'profiles' || key === 'version') return 'It belongs at the top level, not in a profile.';
    const plain = key
      .replace(/^-+/, '')
      .replace(/(?<=[a-z])(?=[A-Z])|_/g, '-')
      .toLowerCase();
    const hint = SUBMITTING_HINTS.find(({ typed }) => typed.includes(`--${plain}`));
    const exact = keys.find((name) => name === plain || table[name]?.short === plain);
    const meant = exact ?? (hint ? keys.find((name) => name === hint.use) : closest(plain, harmless));
    if (meant) return `Did you mean ${meant}?`;
    return hint?.advice ?? 'The keys are the long flags in kubectl kjob run --help.';
  };
}
