import { win32 } from 'node:path';
import type { Host } from './host.ts';

/** What Windows can start without looking up an interpreter. */
const EXTENSIONS = ['.com', '.exe', '.bat', '.cmd'];

/**
 * The full path of a program. Windows would try the current folder before PATH, and so run a file that came with a
 * repository. Like Go's `exec.LookPath`, this accepts neither that folder nor a relative entry of PATH.
 */
export function findWindowsProgram(
  command: string,
  env: Host['env'],
  isFile: (path: string) => boolean,
): string | undefined {
  const read = (name: string): string | undefined =>
    Object.entries(env).findLast(([key]) => key.toUpperCase() === name)?.[1];
  const pathExt = read('PATHEXT')?.toLowerCase().split(';') ?? EXTENSIONS;
  const extensions = pathExt.filter((extension) => EXTENSIONS.includes(extension));
  const folders = (read('PATH') ?? '').replaceAll('"', '').split(';');
  const paths = /[\\/:]/.test(command) ? [command] : folders.map((folder) => win32.join(folder, command));
  return paths
    .filter((path) => win32.isAbsolute(path))
    .flatMap((path) => [...(win32.extname(path) ? [path] : []), ...extensions.map((extension) => path + extension)])
    .find(isFile);
}
