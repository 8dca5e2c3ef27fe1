import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A private file in the temporary folder. It is unlinked as soon as it is open, so it is gone however kjob ends. */
export class TempFile {
  readonly #descriptor: number;

  constructor() {
    const path = join(tmpdir(), `kjob-${crypto.randomUUID()}`);
    this.#descriptor = fs.openSync(path, 'wx+', 0o600);
    fs.unlinkSync(path);
  }

  write(bytes: Buffer, position: number): void {
    writeAt(this.#descriptor, bytes, position);
  }

  read(position: number, length: number): Buffer {
    return readAt(this.#descriptor, position, length);
  }

  close(): void {
    fs.closeSync(this.#descriptor);
  }
}

export function writeAt(descriptor: number, bytes: Buffer, position: number): void {
  for (let done = 0; done < bytes.length;) done += fs.writeSync(descriptor, bytes, done, undefined, position + done);
}

export function readAt(descriptor: number, position: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  for (let done = 0, count; done < length; done += count) {
    count = fs.readSync(descriptor, bytes, done, length - done, position + done);
    if (count === 0) throw new Error('the file has been truncated');
  }
  return bytes;
}
