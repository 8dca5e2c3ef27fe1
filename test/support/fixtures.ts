import { test as plainTest } from 'vitest';
import { Cluster, type ClusterAddress } from './cluster.ts';
import { Sandbox } from './sandbox.ts';
import { Stage } from './stage.ts';

let cluster: Promise<Cluster> | undefined;

/** vitest's `test`, whose body may ask for `{ sandbox }`, or in test/e2e for `{ stage }`. */
export const test = plainTest.extend<{ sandbox: Sandbox; stage: Stage }>({
  async sandbox({ skip }, use) {
    const sandbox = new Sandbox((reason) => skip(reason));
    await use(sandbox);
    await sandbox.close();
  },

  async stage({ skip }, use) {
    // Set by set-up-cluster.ts.
    const found: ClusterAddress | { missing: string } = JSON.parse(String(process.env.KJOB_TEST_CLUSTER));
    if ('missing' in found) return skip(found.missing);
    const stage = new Stage(await (cluster ??= Cluster.connect(found)), (reason) => skip(reason));
    try {
      await use(await stage.open());
      await stage.checkRequests();
    } finally {
      await stage.close();
    }
  },
});
