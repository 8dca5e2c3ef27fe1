import { delimiter } from 'node:path';
import { Cluster } from '../../test/support/cluster.ts';
import { Sandbox } from '../../test/support/sandbox.ts';
import { Stage } from '../../test/support/stage.ts';
import { ApiServer } from '../../test/support/api-server/api-server.ts';
import { type ClusterHandle, provideCluster } from '../cluster/control.ts';
import { KUEUE_BIN } from '../paths.ts';

let clusterHandle: Promise<ClusterHandle> | undefined;

/** Runs `use` in a new namespace of the real cluster. The first call starts the cluster. */
export async function onCluster<T>(use: (stage: Stage) => Promise<T>): Promise<T> {
  const cluster = await Cluster.connect(await (clusterHandle ??= provideCluster({ CLUSTER_PORT: '17450' })));
  const stage = await new Stage(cluster).open();
  // Connect directly: the relay runs in this process, and would add to the measured time.
  stage.write('kubeconfig', stage.kubeconfig({ cluster: { server: cluster.server.origin } }));
  stage.env.PATH = [KUEUE_BIN, stage.env.PATH].join(delimiter);
  return use(stage).finally(() => stage.close());
}

export async function onLoopback<T>(use: (server: ApiServer, sandbox: Sandbox) => Promise<T>): Promise<T> {
  const sandbox = new Sandbox();
  return use(await ApiServer.start(sandbox), sandbox).finally(() => sandbox.close());
}

export async function releaseCluster(): Promise<void> {
  const cluster = clusterHandle;
  clusterHandle = undefined;
  await (await cluster)?.release();
}
