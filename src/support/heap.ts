import { setFlagsFromString } from 'node:v8';

/**
 * V8 sizes its heap for throughput, so with heavy logging it holds several times more garbage than data. A heap never
 * shrinks back, so call this early. Changing a flag invalidates the code cache of modules loaded later, so only the
 * commands that need it call this.
 */
export function keepHeapSmall(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--heap-growing-percent=40');
  // Once a program goes idle, V8 would collect the whole heap twice, at 200 ms each for 5,000 Jobs. A heap that grows
  // is still collected. Node 20 prints an error for this flag, and `Error.isError` came with Node 24.
  if ('isError' in Error) setFlagsFromString('--memory-reducer-gc-count=0');
  // Any small Buffer keeps its whole pool alive, and each open log holds one. Node 24's pool has 64 KiB.
  Buffer.poolSize = 8 * 1024;
}

/**
 * V8 collects young objects when they fill their space, and a Buffer's bytes do not count towards that. In a download
 * they would pile up until they force a collection of the whole heap, every 20 MB.
 */
export function freeBuffersEarly(): void {
  setFlagsFromString('--minor-gc-task-trigger=25');
}
