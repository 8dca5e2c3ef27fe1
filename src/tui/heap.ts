import { setFlagsFromString } from 'node:v8';

/**
 * V8 sizes its heap for throughput, so under a flood of logs it holds several times as much garbage as data. A view
 * that stays open all day had better collect more often. These two flags are read anew at each collection; set them
 * before the Jobs are listed, since a heap that has grown stays large.
 */
export function keepHeapSmall(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--heap-growing-percent=40');
}
