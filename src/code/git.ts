import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ignoreError } from '../support/debug.ts';
import { findWindowsProgram } from '../support/windows-lookup.ts';
import { bytesOf, type CodeHost, type RawPath } from './folder.ts';

const MAX_OUTPUT_BYTES = 32 * 2 ** 20;
/** Inside a git hook, these would point git at the hook's repository. */
const REPOSITORY_VARIABLES = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX|CONFIG|\w+_PATHSPECS)$/;
/**
 * The repository may be a stranger's, and its config can name programs. Git runs a hook when it writes the index, and a
 * transport when a partial clone lacks an object.
 */
const SAFE_VARIABLES = { GIT_OPTIONAL_LOCKS: '0', GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: 'none' };
const SAFE_OPTIONS = ['-c', 'core.fsmonitor='];

/** A path that ends in a slash is a repository of its own. So is a tracked one that is a folder on disk. */
export type GitFile = { path: RawPath; isTracked: boolean };

/** The top of the work tree that holds the folder, if there is one. */
export function repositoryRoot(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : repositoryRoot(dirname(folder));
}

/** Asks git about one folder. Paths are relative to that folder. */
export class Git {
  readonly #folder: string;
  readonly #host: CodeHost;

  constructor(folder: string, host: CodeHost) {
    this.#folder = folder;
    this.#host = host;
  }

  /** The tracked files, and the others that neither git's patterns nor `excludes` match. */
  async listFiles(excludes: readonly string[]): Promise<GitFile[]> {
    const options = ['-z', '-t', '--cached', '--others', '--exclude-standard'];
    const lines = await this.#run(['ls-files', ...options, ...excludes.map((pattern) => `--exclude=${pattern}`)]);
    return lines.map((line) => ({ path: line.slice(2), isTracked: !line.startsWith('?') }));
  }

  async ignoredAmong(paths: readonly RawPath[]): Promise<RawPath[]> {
    // Git takes a leading colon for an option of the path.
    const input = bytesOf(paths.map((path) => `./${path}\0`).join(''));
    const ignored = await this.#run(['check-ignore', '-z', '--stdin'], input);
    return ignored.map((path) => path.slice('./'.length));
  }

  /** Undefined before the first commit. */
  async head(): Promise<string | undefined> {
    const [output] = await this.#run(['rev-parse', '--verify', '--quiet', 'HEAD']);
    return output?.trim();
  }

  /** Whether a tracked file differs from the commit. True where git cannot say. */
  async hasChanges(): Promise<boolean> {
    const changes = await this.#changes().catch(ignoreError('run git status', this.#host.signal));
    return changes?.length !== 0;
  }

  async #changes(): Promise<string[]> {
    // To compare a file, git would run the filter program that the repository names for it.
    const filters = await this.#run(['config', '-z', '--name-only', '--get-regexp', String.raw`^filter\.`]);
    if (filters.some((key) => !/^[\w.-]+$/.test(key))) throw new Error('a filter of it cannot be turned off');
    const withoutFilters = filters.flatMap((key) => ['-c', `${key}=`]);
    // With "dirty", git does not enter submodules, each of which has a config of its own.
    const options = ['-z', '--untracked-files=no', '--ignore-submodules=dirty', '--no-renames'];
    return this.#run([...withoutFilters, 'status', ...options, '--', '.']);
  }

  /** Resolves to the output's NUL-terminated fields. */
  async #run(args: string[], input?: Buffer): Promise<RawPath[]> {
    const { signal, platform, env } = this.#host;
    const program = platform === 'win32' ? findWindowsProgram('git', env, existsSync) : 'git';
    if (program === undefined) throw Object.assign(new Error('git is not installed'), { code: 'ENOENT' });
    const inherited = Object.fromEntries(Object.entries(env).filter(([name]) => !REPOSITORY_VARIABLES.test(name)));
    const output = await new Promise<string>((resolve, reject) => {
      const child = execFile(
        program,
        ['-C', this.#folder, ...SAFE_OPTIONS, ...args],
        { env: { ...inherited, ...SAFE_VARIABLES }, encoding: 'latin1', maxBuffer: MAX_OUTPUT_BYTES, signal },
        (error, stdout, stderr) => {
          // Exit code 1 means that nothing matched.
          if (!error || error.code === 1) return resolve(stdout);
          const [problem] = bytesOf(stderr).toString().split('\n');
          reject(Object.assign(new Error(problem || error.message), { code: error.code }));
        },
      );
      // A git that fails closes its stdin, and its exit code says why.
      child.stdin?.on('error', () => {}).end(input);
    }).finally(() => signal.throwIfAborted());
    return output.split('\0').filter(Boolean);
  }
}
