import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../support/errors.ts';
import type { Host } from '../../support/host.ts';
import { parseDocuments } from '../../yaml/read.ts';
import { Fields } from './fields.ts';
import { isMissingFile, readTextFile } from './files.ts';

/** Entries are read once chosen, so that a fault in an unused one harms nothing. */
export type Kubeconfig = {
  /** Where it was looked for, and which of those files exist. */
  searched: string[];
  found: string[];
  currentContext: string | undefined;
  context: Map<string, Fields>;
  cluster: Map<string, Fields>;
  user: Map<string, Fields>;
};

type Surroundings = Pick<Host, 'env' | 'platform'>;

/** Merges as client-go does: the first file to set the current context or to use a name wins, whole. */
export function loadKubeconfig(explicitPath: string | undefined, host: Surroundings): Kubeconfig {
  const merged: Kubeconfig = {
    searched: explicitPath ? [explicitPath] : defaultPaths(host),
    found: [],
    currentContext: undefined,
    context: new Map(),
    cluster: new Map(),
    user: new Map(),
  };
  for (const path of merged.searched) {
    try {
      mergeInto(merged, new Fields(readKubeconfigFile(path), path));
    } catch (error) {
      if (explicitPath || !isMissingFile(error)) throw error;
    }
  }
  return merged;
}

/** kubectl reads the first document only. */
export function readKubeconfigFile(path: string): unknown {
  return parseDocuments(readTextFile(path, 'kubeconfig'), path)[0]?.value;
}

function mergeInto(merged: Kubeconfig, root: Fields): void {
  const kind = root.text('kind') ?? 'Config';
  if (kind !== 'Config') {
    throw new UserError(`${root.file} holds a ${kind}, not a kubeconfig`, { nextStep: 'Check the path.' });
  }
  merged.found.push(root.file);
  merged.currentContext ??= root.text('current-context');
  for (const section of ['context', 'cluster', 'user'] as const) {
    const names = new Set<string>();
    for (const entry of root.children(`${section}s`)) {
      const name = entry.text('name') ?? '';
      if (names.has(name)) {
        throw new UserError(`${root.file} has two ${section}s named "${name}"`, { nextStep: 'Remove or rename one.' });
      }
      names.add(name);
      if (!merged[section].has(name)) merged[section].set(name, entry.child(section));
    }
  }
}

function defaultPaths({ env, platform }: Surroundings): string[] {
  const isWindows = platform === 'win32';
  if (env.KUBECONFIG) return [...new Set(env.KUBECONFIG.split(isWindows ? ';' : ':'))].filter(Boolean);
  const onDrive = env.HOMEDRIVE && env.HOMEPATH && env.HOMEDRIVE + env.HOMEPATH;
  const homes = isWindows ? [env.HOME, onDrive, env.USERPROFILE].filter(Boolean) : [env.HOME];
  const paths = homes.map((home) => join(home ?? '', '.kube', 'config'));
  return [paths.find((path) => existsSync(path)) ?? paths.at(-1) ?? join('.kube', 'config')];
}
