import { noteIgnored } from '../support/debug.ts';
import { textOf, type CodeHost, type Folder, type RawPath } from './folder.ts';
import { Git, repositoryRoot, type GitFile } from './git.ts';
import { GitignoreFiles, pathPrefix, type Kjobignore } from './ignore-files.ts';
import { tooManyFiles } from './limits.ts';

/** What git would list in one repository. Paths are relative to the folder that the rules were read for. */
export type GitRules = {
  /** Undefined where `.gitignore` files stand in for git. */
  git?: Git;
  includes(path: RawPath): boolean;
  isTracked(path: RawPath): boolean;
  notice?: string;
};

export async function readGitRules(folder: Folder, host: CodeHost, kjobignore?: Kjobignore): Promise<GitRules> {
  const root = repositoryRoot(folder.realPath);
  if (root === undefined) return fromGitignoreFiles(folder);
  const git = new Git(folder.realPath, host);
  try {
    // Git need not read the folders that .kjobignore leaves out.
    const files = await git.listFiles(kjobignore?.excludesFrom(pathPrefix(root, folder.realPath)) ?? []);
    return { git, ...fromList(files, host.platform) };
  } catch (error) {
    host.signal.throwIfAborted();
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER') throw tooManyFiles(folder, []);
    noteIgnored('run git', error);
    const notice = `git cannot list ${folder.name}, so only its .gitignore files count: ${message}`;
    return { ...fromGitignoreFiles(folder), notice: code === 'ENOENT' ? undefined : notice };
  }
}

/** Those of the paths that git ignores. */
export async function ignoredAmong(folder: Folder, paths: readonly RawPath[], host: CodeHost): Promise<RawPath[]> {
  if (paths.length > 0 && repositoryRoot(folder.realPath) !== undefined) {
    try {
      return await new Git(folder.realPath, host).ignoredAmong(paths);
    } catch (error) {
      host.signal.throwIfAborted();
      noteIgnored('run git check-ignore', error);
    }
  }
  const files = new GitignoreFiles(folder);
  return paths.filter((path) => files.ignores(path));
}

function fromGitignoreFiles(folder: Folder): GitRules {
  const files = new GitignoreFiles(folder);
  return { includes: (path) => !files.ignores(path), isTracked: () => false };
}

function fromList(files: readonly GitFile[], platform: NodeJS.Platform): GitRules {
  // On macOS and Windows, git's index may spell a name in another case or Unicode form than the disk does.
  const keyOf = (path: RawPath): string =>
    (platform === 'linux' ? path : textOf(path).normalize().toLowerCase()).replace(/\/$/, '');
  const isTrackedByKey = new Map<string, boolean>();
  for (const { path, isTracked } of files) {
    let key = keyOf(path);
    isTrackedByKey.set(key, isTracked);
    while (key.includes('/') && !isTrackedByKey.has((key = key.slice(0, key.lastIndexOf('/'))))) {
      isTrackedByKey.set(key, false);
    }
  }
  return {
    includes: (path) => isTrackedByKey.has(keyOf(path)),
    isTracked: (path) => isTrackedByKey.get(keyOf(path)) === true,
  };
}
