import { openSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import { ReadStream } from 'node:tty';
import type { Host } from '../../support/host.ts';
import { type Input, parseInput, patienceFor } from './keys.ts';

/** Reads keys in raw mode, until the returned function gives the terminal its own mode back. */
export function readKeys(host: Host, onInputs: (inputs: Input[]) => void): () => void {
  const keyboard = host.stdin.isTTY ? host.stdin : controllingTerminal(host);
  if (!keyboard) return () => {};
  const decoder = new StringDecoder();
  let rest = '';
  let timer: NodeJS.Timeout | undefined;

  function take(text: string, final: boolean): void {
    clearTimeout(timer);
    const parsed = parseInput(rest + text, final);
    rest = parsed.rest;
    if (rest !== '') timer = setTimeout(take, patienceFor(rest), '', true);
    if (parsed.inputs.length > 0) onInputs(parsed.inputs);
  }
  const onData = (chunk: Buffer | string): void => take(decoder.write(chunk), false);
  // A terminal that hung up fails every read and every change of mode. SIGHUP is on its way.
  const ignore = (): void => {};

  keyboard.on('error', ignore).setRawMode(true).on('data', onData).resume();
  return () => {
    clearTimeout(timer);
    keyboard.off('data', onData).pause().setRawMode(false).off('error', ignore);
    if (keyboard !== host.stdin) keyboard.destroy();
  };
}

/** With `run -f - --watch`, stdin was the manifest. */
function controllingTerminal({ platform }: Host): ReadStream | undefined {
  try {
    return new ReadStream(openSync(platform === 'win32' ? String.raw`\\.\CONIN$` : '/dev/tty', 'r+'));
  } catch {
    return undefined;
  }
}
