import { basename, dirname, join, resolve, sep } from 'node:path';
import { parseUpload } from '../manifest/settings/files.ts';
import { UserError } from '../support/errors.ts';
import { isLocalPath, type Flag, type FlagTable } from '../support/flags.ts';
import { checkInsideProject } from './confine.ts';
import { homeOf, type ConfigHost } from './find.ts';
import { locatedAt, type ConfigFile, type FileLayer, type Setting } from './layer.ts';

/** Makes each local path absolute. Those of a project's file must stay in its folder. */
export function withAbsolutePaths(layer: FileLayer, table: FlagTable, host: ConfigHost): FileLayer {
  const convert = (setting: Setting): Setting => {
    const flag = table[setting.flag];
    if (!flag || !isLocalPath(flag) || typeof setting.value !== 'string' || setting.value === '') return setting;
    try {
      return { ...setting, value: absoluteValue(setting.value, flag, layer.file, host) };
    } catch (error) {
      throw locatedAt(setting, error);
    }
  };
  return { ...layer, settings: layer.settings.map(convert) };
}

function absoluteValue(text: string, flag: Flag, file: ConfigFile, host: ConfigHost): string {
  if (flag.syntax !== 'upload') return absolutePath(text, flag, file, host);
  const { local, destination } = parseUpload(text, host.platform);
  // `--upload .` sends the folder's contents, and `--upload NAME` the folder itself.
  const path = absolutePath(local, flag, file, host) + (basename(local) === '.' ? `${sep}.` : '');
  const value = destination === undefined ? path : `${path}:${destination}`;
  // In a folder whose name ends in a colon, the value would be split elsewhere, and name a path that was not checked.
  if (parseUpload(value, host.platform).local === path) return value;
  throw new UserError(`the path "${path}" holds ":/"`, { nextStep: 'Add the path in the container: LOCAL:/PATH.' });
}

function absolutePath(text: string, flag: Flag, file: ConfigFile, host: ConfigHost): string {
  if (text === '-')
    throw new UserError('a file may not name stdin ("-")', { nextStep: 'Give it on the command line.' });
  const folder = dirname(file.path);
  const home = /^~([\\/]|$)/.test(text) ? homeOf(host) : undefined;
  const path = home ? join(home, text.slice(1)) : resolve(folder, text);
  if (file.owner === 'project') checkInsideProject(path, folder, { shownAs: text, followsLinks: !flag.keepsLinks });
  return path;
}
