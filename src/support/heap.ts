import { setFlagsFromString } from 'node:v8';

/**
 * V8 sizes its heap for throughput, so under a flood of logs it holds several times as much garbage as data. These two
 * flags are read anew at each collection, and a heap that has grown stays large, so set them early. Code that is loaded
 * afterwards has no use of its cache, which is why not every command does.
 */
export function keepHeapSmall(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--heap-growing-percent=40');
}
