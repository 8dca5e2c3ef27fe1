import { setFlagsFromString } from 'node:v8';

/**
 * V8 sizes its heap for throughput, so with heavy logging it holds several times more garbage than data. A heap never
 * shrinks back, so call this early. Changing a flag invalidates the code cache of modules loaded later, so only the
 * commands that need it call this.
 */
export function keepHeapSmall(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--heap-growing-percent=40');
}
