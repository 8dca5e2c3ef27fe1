import { openSync } from 'node:fs';
import { PassThrough } from 'node:stream';
import { ReadStream } from 'node:tty';
import { noteIgnored } from '../../support/debug.ts';
import type { Host } from '../../support/host.ts';

/**
 * ink's stdin, which reads the terminal only while it is in raw mode. ink itself would go on reading when it lends the
 * terminal, and take the first line that is typed at a credential plugin's prompt.
 */
export class Keyboard extends PassThrough {
  readonly isTTY = true;
  readonly #host: Host;
  #terminal: ReadStream | undefined;

  constructor(host: Host) {
    super();
    this.#host = host;
  }

  setRawMode(isRaw: boolean): void {
    const { stdin } = this.#host;
    this.#terminal?.unpipe(this).pause().setRawMode(false).off('error', ignore);
    if (this.#terminal !== stdin) this.#terminal?.destroy();
    this.#terminal = !isRaw ? undefined : stdin.isTTY ? stdin : controllingTerminal(this.#host);
    this.#terminal?.on('error', ignore).setRawMode(true).pipe(this, { end: false });
  }
}

/** After a hangup every read and mode change fails. SIGHUP follows, and there is no terminal left to report to. */
const ignore = (): void => {};

/** With `run -f - --watch`, stdin was the manifest. */
function controllingTerminal({ platform }: Host): ReadStream | undefined {
  try {
    return new ReadStream(openSync(platform === 'win32' ? String.raw`\\.\CONIN$` : '/dev/tty', 'r+'));
  } catch (error) {
    return noteIgnored('open the terminal to read keys', error);
  }
}
