import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { ADDONS } from '../../test/support/addons.ts';
import type { ClusterAddress } from '../../test/support/cluster.ts';
import { isInstalled } from '../../test/support/require-program.ts';

export type ClusterHandle = ClusterAddress & { release(): Promise<void> };

/**
 * The cluster of KJOB_TEST_KUBECONFIG, or else a local one, which `release` stops unless it was already running.
 * Never the developer's current context. Rejects with the reason if there is neither.
 */
export async function provideCluster(settings: Record<string, string> = {}): Promise<ClusterHandle> {
  const existing = process.env.KJOB_TEST_KUBECONFIG;
  if (!existing) return startCluster(settings);
  if (!isInstalled('kubectl')) throw new Error('reading KJOB_TEST_KUBECONFIG needs kubectl');
  return { kubeconfig: resolve(existing), release: async () => {} };
}

export async function startCluster(settings: Record<string, string>): Promise<ClusterHandle> {
  const kubeconfig = await kubeconfigOf(settings);
  const wasUp = existsSync(kubeconfig);
  const release = async (): Promise<void> => {
    if (!wasUp) await control(settings, 'down');
  };
  await control(settings, 'check');
  if (!wasUp)
    console.error('Starting the test cluster. Its first start installs Kubernetes and Kueue, in about 5 minutes.');
  await control(settings, 'up').catch(async (error: unknown) => {
    await release();
    throw error;
  });
  return { kubeconfig, control: settings, release };
}

/**
 * As `provideCluster`, on a port of its own and with every add-on, unless CLUSTER_PORT or CLUSTER_ADDONS say otherwise.
 * A cluster that is already running is taken with the add-ons that it has.
 */
export async function provideAddonCluster(): Promise<ClusterHandle> {
  const { CLUSTER_PORT = '17460', CLUSTER_ADDONS = Object.keys(ADDONS).join(' '), KJOB_TEST_KUBECONFIG } = process.env;
  if (KJOB_TEST_KUBECONFIG || existsSync(await kubeconfigOf({ CLUSTER_PORT }))) {
    return provideCluster({ CLUSTER_PORT, CLUSTER_ADDONS: '' });
  }
  console.error(`Add-ons: ${CLUSTER_ADDONS}. Each takes about 5 minutes to build, once.`);
  return startCluster({ CLUSTER_PORT, CLUSTER_ADDONS });
}

const kubeconfigOf = async (settings: Record<string, string>): Promise<string> =>
  (await control(settings, 'kubeconfig')).trim();

/** Runs the `cluster` script beside this file, and resolves to what it printed. */
export async function control(settings: Record<string, string>, ...args: string[]): Promise<string> {
  const env = { ...process.env, ...settings };
  const child = spawn('bash', [join(import.meta.dirname, 'cluster'), ...args], {
    env,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const [output, errors, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  if (code !== 0)
    throw new Error(
      errors
        .trim()
        .split('\n')
        .slice(-3)
        .join('\n')
        .replace(/^cluster: /, ''),
    );
  return output;
}
