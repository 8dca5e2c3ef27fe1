import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { noteIgnored } from '../../support/debug.ts';
import { UserError } from '../../support/errors.ts';
import type { Host } from '../../support/host.ts';
import { parseDocuments } from '../../yaml/read.ts';
import { ConfigFields } from './fields.ts';
import { isMissingFile, readTextFile } from './files.ts';

/** An entry is validated only when it is selected, so a mistake in an unused one does no harm. */
export type Kubeconfig = {
  /** The paths that were searched, and those among them that exist. */
  searched: string[];
  found: string[];
  currentContext: string | undefined;
  context: Map<string, ConfigFields>;
  cluster: Map<string, ConfigFields>;
  user: Map<string, ConfigFields>;
};

type HostEnvironment = Pick<Host, 'env' | 'platform'>;

/** Merges as client-go does: the first file to set current-context or to define a name wins, with its whole entry. */
export function loadKubeconfig(explicitPath: string | undefined, host: HostEnvironment): Kubeconfig {
  const merged: Kubeconfig = {
    searched: kubeconfigPaths(explicitPath, host),
    found: [],
    currentContext: undefined,
    context: new Map(),
    cluster: new Map(),
    user: new Map(),
  };
  for (const path of merged.searched) {
    try {
      mergeInto(merged, new ConfigFields(readKubeconfigFile(path), path));
    } catch (error) {
      if (explicitPath || !isMissingFile(error)) throw error;
      noteIgnored(`load ${path}`, 'it does not exist');
    }
  }
  return merged;
}

export function kubeconfigPaths(explicitPath: string | undefined, host: HostEnvironment): string[] {
  return explicitPath ? [explicitPath] : defaultPaths(host);
}

/** kubectl reads the first document only. */
export function readKubeconfigFile(path: string): unknown {
  return parseDocuments(readTextFile(path, 'kubeconfig'), path)[0]?.value;
}

function mergeInto(merged: Kubeconfig, root: ConfigFields): void {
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

function defaultPaths({ env, platform }: HostEnvironment): string[] {
  const isWindows = platform === 'win32';
  if (env.KUBECONFIG) return [...new Set(env.KUBECONFIG.split(isWindows ? ';' : ':'))].filter(Boolean);
  const homeOnDrive = env.HOMEDRIVE && env.HOMEPATH && env.HOMEDRIVE + env.HOMEPATH;
  const homes = isWindows ? [env.HOME, homeOnDrive, env.USERPROFILE].filter(Boolean) : [env.HOME];
  const paths = homes.map((home) => join(home ?? '', '.kube', 'config'));
  return [paths.find((path) => existsSync(path)) ?? paths.at(-1) ?? join('.kube', 'config')];
}
