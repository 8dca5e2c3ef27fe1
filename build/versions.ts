// npm run test:versions: the core cluster tests on the oldest, a middle and the newest Kubernetes.
import { spawnSync } from 'node:child_process';
import setUpBinary from '../test/support/set-up-binary.ts';

const TESTS = ['test/e2e/verdict.test.ts', 'test/e2e/logs.test.ts'];

/** The old versions also cover clusters without Kueue. */
const CLUSTERS = [
  { K8S_VERSION: '1.24.3', KUEUE_VERSION: 'none', CLUSTER_PORT: '17424' },
  { K8S_VERSION: '1.29.4', KUEUE_VERSION: 'none', CLUSTER_PORT: '17429' },
  { K8S_VERSION: '1.34.3', CLUSTER_PORT: '17434' },
];

const chosen = process.argv.slice(2);
const clusters = CLUSTERS.filter(
  ({ K8S_VERSION }) => chosen.length === 0 || chosen.some((v) => K8S_VERSION.startsWith(v)),
);
if (clusters.length === 0) throw new Error(`Choose from: ${CLUSTERS.map(({ K8S_VERSION }) => K8S_VERSION).join(', ')}`);

setUpBinary();
const outcomes = clusters.map((cluster) => {
  console.log(`Kubernetes ${cluster.K8S_VERSION}`);
  // With CI=true, a cluster that does not start is a failure instead of a skip.
  const env = { ...process.env, ...cluster, CI: 'true', KJOB_TEST_KUBECONFIG: undefined };
  const { status } = spawnSync('vitest', ['run', '--project=e2e', ...TESTS], { env, stdio: 'inherit' });
  if (status !== 0) process.exitCode = 1;
  return `Kubernetes ${cluster.K8S_VERSION}: ${status === 0 ? 'passed' : 'FAILED'}`;
});
console.log(outcomes.join('\n'));
