import { defineConfig } from 'vitest/config';
import { TEST_PATH } from './test/support/require-program.ts';
import { SkipReporter } from './test/support/skip-reporter.ts';

// Some tests compare with kubectl itself.
process.env.PATH = TEST_PATH;

const BINARY = ['test/support/set-up-binary.ts'];
const CLUSTER = [...BINARY, 'test/support/set-up-cluster.ts'];
const ALONE = 'test/e2e/**/*.alone.test.ts';

const LAYERS = [
  {
    name: 'unit',
    include: ['test/**/*.test.{ts,tsx}'],
    exclude: ['test/{addons,binary,e2e,release}/**'],
    testTimeout: 60_000,
    // React's development build takes longer to render the live view, and it ships with the other.
    env: { NODE_ENV: 'production' },
  },
  { name: 'binary', include: ['test/binary/**/*.test.ts'], globalSetup: BINARY, testTimeout: 90_000 },
  {
    name: 'e2e',
    include: ['test/e2e/**/*.test.ts'],
    exclude: [ALONE],
    globalSetup: CLUSTER,
    concurrent: true,
    maxWorkers: 3,
  },
  { name: 'alone', include: [ALONE], globalSetup: CLUSTER, maxWorkers: 1 },
  {
    name: 'addons',
    include: ['test/addons/**/*.test.ts'],
    globalSetup: CLUSTER,
    maxWorkers: 1,
    testTimeout: 600_000,
  },
  {
    name: 'release',
    include: ['test/release/**/*.test.ts'],
    globalSetup: CLUSTER,
    maxWorkers: 1,
    testTimeout: 900_000,
  },
];

export default defineConfig({
  test: {
    reporters: ['default', new SkipReporter()],
    // One layer after the other. Cluster tests mostly wait, so up to 3 workers × 4 of them run side by side.
    projects: LAYERS.map(({ concurrent = false, ...layer }, groupOrder) => ({
      oxc: { jsx: { development: false } },
      test: {
        maxWorkers: 2,
        maxConcurrency: 4,
        testTimeout: 180_000,
        hookTimeout: 180_000,
        sequence: { groupOrder, concurrent },
        ...layer,
      },
    })),
  },
});
