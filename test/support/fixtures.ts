import { test as plainTest } from 'vitest';
import { Cluster, type ClusterAddress } from './cluster.ts';
import { Sandbox } from './sandbox.ts';
import { Stage } from './stage.ts';

let cluster: Promise<Cluster> | undefined;

/** vitest's `test`, whose body may ask for `{ sandbox }`, or in test/e2e for `{ stage }`. */
export const test = plainTest.extend<{ sandbox: Sandbox; stage: Stage }>({
  // eslint-disable-next-line no-empty-pattern -- vitest reads a fixture's needs from this pattern
  async sandbox({}, use) {
    const sandbox = new Sandbox();
    await use(sandbox);
    await sandbox.close();
  },

  async stage({ skip }, use) {
    // set-up-cluster.ts leaves this.
    const found: ClusterAddress | { missing: string } = JSON.parse(String(process.env.KJOB_TEST_CLUSTER));
    if ('missing' in found) return skip(`no cluster: ${found.missing}`);
    const stage = new Stage(await (cluster ??= Cluster.connect(found)), (reason) => skip(reason));
    try {
      await use(await stage.open());
      await stage.checkRequests();
    } finally {
      await stage.close();
    }
  },
});
