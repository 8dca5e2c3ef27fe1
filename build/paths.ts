import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

export const ROOT = resolve(import.meta.dirname, '..');
export const DIST = join(ROOT, 'dist');
export const EXECUTABLE = join(DIST, process.platform === 'win32' ? 'kubectl-kjob.exe' : 'kubectl-kjob');
export const SCRIPT = join(DIST, 'kubectl-kjob.cjs');

/** The cache of downloaded and built tools, shared by all checkouts. build/cluster/cluster has the same default. */
export const TOOLS = process.env.CLUSTER_TOOLS ?? join(homedir(), '.cache', 'kjob-cluster');

/** Where build/cluster installs the programs of its default versions, such as kubectl and kueuectl. */
export const KUBERNETES_BIN = join(TOOLS, 'k8s-1.34.3', 'bin');
export const KUEUE_BIN = join(TOOLS, 'kueue-v0.17.0', 'bin');
/** The busybox of the test cluster's image. */
export const BUSYBOX = join(TOOLS, 'debian', 'bin', 'busybox');
