import { existsSync, lstatSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, sep } from 'node:path';
import type { Host } from '../support/host.ts';
import type { ConfigFile } from './layer.ts';

export const PROJECT_FILE = '.kjob.yaml';

export type ConfigHost = Pick<Host, 'env' | 'platform' | 'stdin' | 'signal'>;

export function homeOf({ env, platform }: Pick<Host, 'env' | 'platform'>): string | undefined {
  return (platform === 'win32' ? env['USERPROFILE'] : env['HOME']) || undefined;
}

/** The files that exist, the user's first. */
export function findConfigFiles(cwd: string, host: ConfigHost): ConfigFile[] {
  const files: ConfigFile[] = [];
  const [userPath, home] = [userFilePath(host), homeOf(host)];
  if (userPath && existsSync(userPath)) {
    const name = home && userPath.startsWith(home + sep) ? `~${userPath.slice(home.length)}` : userPath;
    files.push({ path: userPath, name, owner: 'user' });
  }
  const projectPath = findInProject(cwd, PROJECT_FILE);
  if (projectPath) files.push({ path: projectPath, name: relative(cwd, projectPath), owner: 'project' });
  return files;
}

/** The nearest file of this name from `cwd` up to the repository's root. Outside a repository only `cwd` counts. */
export function findInProject(cwd: string, name: string): string | undefined {
  const folders = [cwd];
  for (let folder = cwd; !existsSync(join(folder, '.git')); folders.push((folder = dirname(folder)))) {
    if (dirname(folder) === folder) return [join(cwd, name)].find(isPresent);
  }
  return folders.map((folder) => join(folder, name)).find(isPresent);
}

/** The folder is the one that gh uses, also on macOS. */
export function userFilePath(host: Pick<Host, 'env' | 'platform'>): string | undefined {
  const home = homeOf(host);
  const appData = host.platform === 'win32' ? host.env['APPDATA'] : undefined;
  const folders = [host.env['XDG_CONFIG_HOME'], appData, home && join(home, '.config')];
  // A relative folder would let a repository supply the file that is trusted.
  const folder = folders.find((candidate) => candidate && isAbsolute(candidate));
  return folder && join(folder, 'kjob', 'config.yaml');
}

/** Unlike `existsSync`, true for a broken link, which should be an error. A folder that is closed to us holds nothing. */
function isPresent(path: string): boolean {
  return existsSync(dirname(path) + sep + '.') && lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}
