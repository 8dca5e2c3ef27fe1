// The entry point of dist/kubectl-kjob.cjs, which runs on whatever Node the machine has.
import { start } from './loader.ts';

declare const CHUNKS: Record<string, string>;
declare const MIN_NODE_VERSION: number;

if (parseInt(process.versions.node, 10) >= MIN_NODE_VERSION) {
  start((name) => ({ source: CHUNKS[name] as string }));
} else {
  process.stderr.write(
    `kjob: this needs Node ${MIN_NODE_VERSION} or later, and ${process.execPath} is ${process.version}.\n` +
      'Install a newer Node, or the standalone kubectl-kjob, which needs none.\n',
  );
  process.exitCode = 125;
}
