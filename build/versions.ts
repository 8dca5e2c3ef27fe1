// npm run test:versions: the core cluster tests on the oldest, a middle and the newest Kubernetes, and
// the Kueue tests on the newest Kueue.
import { spawnSync } from 'node:child_process';
import setUpBinary from '../test/support/set-up-binary.ts';

/** Before 1.30 a WebSocket has only the protocol v4. */
const STREAM_TESTS = ['test/e2e/inside.test.ts', 'test/e2e/copy.test.ts', 'test/e2e/ports.test.ts'];
const CORE_TESTS = ['test/e2e/verdict.test.ts', 'test/e2e/logs.test.ts', ...STREAM_TESTS];
const KUEUE_TESTS = ['test/e2e/kueue.test.ts'];

/** The old versions also cover clusters without Kueue. */
const RUNS = [
  { name: '1.24', tests: CORE_TESTS, cluster: { K8S_VERSION: '1.24.3', KUEUE_VERSION: 'none', CLUSTER_PORT: '17424' } },
  { name: '1.29', tests: CORE_TESTS, cluster: { K8S_VERSION: '1.29.4', KUEUE_VERSION: 'none', CLUSTER_PORT: '17429' } },
  {
    name: '1.34',
    tests: CORE_TESTS,
    cluster: { K8S_VERSION: '1.34.3', KUEUE_VERSION: 'v0.17.0', CLUSTER_PORT: '17434' },
  },
  {
    name: 'kueue',
    tests: KUEUE_TESTS,
    cluster: { K8S_VERSION: '1.34.3', KUEUE_VERSION: 'v0.19.2', CLUSTER_PORT: '17450' },
  },
];

const chosen = process.argv.slice(2);
const runs = RUNS.filter(({ name }) => chosen.length === 0 || chosen.includes(name));
if (runs.length === 0) throw new Error(`Choose from: ${RUNS.map(({ name }) => name).join(', ')}`);

setUpBinary();
const outcomes = runs.map(({ tests, cluster }) => {
  const title = `Kubernetes ${cluster.K8S_VERSION}, Kueue ${cluster.KUEUE_VERSION}`;
  console.log(title);
  // With CI=true, a cluster that does not start is a failure instead of a skip.
  const env = { ...process.env, ...cluster, CI: 'true', KJOB_TEST_KUBECONFIG: undefined };
  const { status } = spawnSync('vitest', ['run', '--project=e2e', ...tests], { env, stdio: 'inherit' });
  if (status !== 0) process.exitCode = 1;
  return `${title}: ${status === 0 ? 'passed' : 'FAILED'}`;
});
console.log(outcomes.join('\n'));
