import { basename, posix } from 'node:path';
import { parseUpload } from '../manifest/settings/files.ts';
import { splitPairs } from '../manifest/settings/values.ts';
import type { Flag, FlagTable, GivenFlags } from '../support/flags.ts';
import type { Layer, Setting } from './layer.ts';

/** Each layer keeps only the settings that no later layer replaces or clears. */
export function withoutReplaced(layers: readonly Layer[], table: FlagTable, platform: NodeJS.Platform): Layer[] {
  const replaced = new Set<string>();
  const targetOf = (setting: Setting): string => targetOfSetting(setting, table[setting.flag], platform);
  const keepOwn = ({ name, settings }: Layer): Layer => {
    const own = settings.flatMap((setting) => asSinglePairs(setting, table[setting.flag]));
    const kept = own.filter(
      (setting) => !replaced.has(setting.key ?? setting.flag) && !replaced.has(targetOf(setting)),
    );
    for (const setting of kept) {
      for (const target of [targetOf(setting), ...(table[setting.flag]?.replaces ?? [])]) replaced.add(target);
    }
    return { name, settings: kept };
  };
  return layers.toReversed().map(keepOwn).reverse();
}

export function toGivenFlags(settings: readonly Setting[], table: FlagTable): GivenFlags {
  const given: Record<string, boolean | string | string[]> = {};
  for (const { flag, value } of settings) {
    if (value === null) continue;
    if (table[flag]?.kind === 'list') ((given[flag] ??= []) as string[]).push(String(value));
    else given[flag] = value;
  }
  return given;
}

function asSinglePairs(setting: Setting, flag: Flag | undefined): Setting[] {
  const { value } = setting;
  if (flag?.syntax !== 'pairs' || typeof value !== 'string') return [setting];
  return splitPairs(value).map((pair) => ({ ...setting, value: pair }));
}

/** What a setting sets: a whole flag, one variable, one path in the container, or one key. */
function targetOfSetting({ flag: name, value }: Setting, flag: Flag | undefined, platform: NodeJS.Platform): string {
  if (flag?.kind !== 'list' || typeof value !== 'string') return name;
  const key = value.replace(/=.*/s, '');
  switch (flag.syntax) {
    case 'variable':
    case 'variableValues':
      return `variable ${key}`;
    case 'pair':
    case 'pairs':
      return `${name} ${key}`;
    case 'mount':
      return `path ${posix.resolve('/', value.split(':')[1] ?? value)}`;
    case 'upload': {
      const { local, destination } = parseUpload(value, platform);
      if (destination === undefined) return `path ${basename(local)}`;
      return `path ${posix.resolve(destination, destination.endsWith('/') ? basename(local) : '.')}`;
    }
    default:
      return `${name} ${value}`;
  }
}
