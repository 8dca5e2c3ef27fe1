import type { TestProject } from 'vitest/node';
import { provideAddonCluster, provideCluster } from '../../build/cluster/control.ts';

/** Finds or starts one cluster for all of vitest's projects, whose workers inherit this environment. */
export default async function setUpCluster(project: TestProject): Promise<(() => Promise<void>) | undefined> {
  if (process.env.KJOB_TEST_CLUSTER) return;
  try {
    const { release, ...address } = await (project.name === 'addons' ? provideAddonCluster() : provideCluster());
    process.env.KJOB_TEST_CLUSTER = JSON.stringify(address);
    return release;
  } catch (error) {
    if (process.env.CI === 'true') throw new Error('With CI=true the cluster tests must run.', { cause: error });
    process.env.KJOB_TEST_CLUSTER = JSON.stringify({ missing: (error as Error).message });
  }
}
