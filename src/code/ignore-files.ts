import { lstatSync, statSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { explainFileError, fileTooLarge, MAX_FILE_BYTES, readCappedSync } from '../support/read-file.ts';
import { textOf, type Folder, type RawPath } from './folder.ts';
import { repositoryRoot } from './git.ts';

const matcherFor = (patterns: readonly string[]): Ignore =>
  ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns);

/** A slash before its end ties a pattern to the folder of its file. */
const isAnchored = (pattern: string): boolean => /\/[^ ]/.test(pattern);

/** The `.gitignore` files that apply to a folder, for when git cannot be asked. */
export class GitignoreFiles {
  readonly #root: string;
  /** The folder's path from the root. */
  readonly #prefix: string;
  readonly #matchers = new Map<string, Ignore | undefined>();

  constructor({ realPath }: Folder) {
    this.#root = repositoryRoot(realPath) ?? realPath;
    this.#prefix = pathPrefix(this.#root, realPath);
  }

  ignores(path: RawPath): boolean {
    const fromRoot = this.#prefix + textOf(path);
    // The nearest file that has a matching pattern decides.
    for (let folder = fromRoot; folder !== '';) {
      folder = folder.slice(0, folder.lastIndexOf('/', folder.length - 2) + 1);
      const { ignored, unignored } = this.#matcherIn(folder)?.test(fromRoot.slice(folder.length)) ?? {};
      if (ignored || unignored) return ignored === true;
    }
    return false;
  }

  #matcherIn(folder: string): Ignore | undefined {
    if (!this.#matchers.has(folder)) {
      const patterns = readPatterns(join(this.#root, folder, '.gitignore'));
      this.#matchers.set(folder, patterns.length > 0 ? matcherFor(patterns) : undefined);
    }
    return this.#matchers.get(folder);
  }
}

/** The `.kjobignore` at the top of the folder. It has git's syntax, and the last say. */
export class Kjobignore {
  readonly #patterns: string[];
  readonly #matcher: Ignore;
  /** For each anchored `!` pattern, a matcher for each folder name on its way. Undefined stands for `**`. */
  readonly #routes: (Ignore | undefined)[][];

  constructor({ realPath }: Folder) {
    this.#patterns = readPatterns(join(realPath, '.kjobignore'));
    this.#matcher = matcherFor(this.#patterns);
    this.#routes = this.#patterns
      .filter((pattern) => pattern.startsWith('!') && !pattern.startsWith('!**/') && isAnchored(pattern))
      .map((pattern) => pattern.slice(1).split('/').filter(Boolean))
      .map((names) => (names.at(-1) === '**' ? names : names.slice(0, -1)))
      .map((names) => names.map((name) => (name === '**' ? undefined : matcherFor([`/${name}`]))));
  }

  /** Undefined where no pattern matches. */
  includes(path: RawPath): boolean | undefined {
    if (this.#patterns.length === 0) return undefined;
    const { ignored, unignored } = this.#matcher.test(textOf(path));
    return ignored || unignored ? unignored : undefined;
  }

  /** Whether a `!` pattern names something inside this folder, which must then be read though git ignores it. */
  reachesInto(folder: RawPath): boolean {
    const names = textOf(folder).split('/').slice(0, -1);
    return this.#routes.some((route) => {
      const stop = names.findIndex((name, depth) => !route[depth]?.ignores(name));
      return stop < 0 || (stop < route.length && route[stop] === undefined);
    });
  }

  /** The patterns that no later `!` can undo, for a repository in which the folder is at `prefix`. */
  excludesFrom(prefix: string): string[] {
    const escaped = prefix.replace(/[\\*?[]/g, '\\$&');
    return this.#patterns
      .slice(this.#patterns.findLastIndex((pattern) => pattern.startsWith('!')) + 1)
      .map((pattern) => `/${escaped}${isAnchored(pattern) ? pattern.replace(/^\//, '') : `**/${pattern}`}`);
  }
}

/** `a/b/` for ROOT/a/b, and empty for the root itself. */
export function pathPrefix(root: string, folder: string): string {
  return root === folder ? '' : `${relative(root, folder).replaceAll(sep, '/')}/`;
}

function readPatterns(path: string): string[] {
  try {
    // Reading a named pipe would block.
    if (!lstatSync(path, { throwIfNoEntry: false }) || !statSync(path).isFile()) return [];
    const bytes = readCappedSync(path, MAX_FILE_BYTES);
    if (!bytes) throw fileTooLarge(path);
    return new TextDecoder()
      .decode(bytes)
      .split(/\r?\n/)
      .filter((line) => line.trim() !== '' && !line.startsWith('#'));
  } catch (error) {
    throw explainFileError(error, `"${path}"`);
  }
}
