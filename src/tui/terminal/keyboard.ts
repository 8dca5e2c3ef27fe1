import { openSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import { ReadStream } from 'node:tty';
import { noteIgnored } from '../../support/debug.ts';
import type { Host } from '../../support/host.ts';
import { type KeyInput, parseInput, escapeDelayMs } from './keys.ts';

/** Reads keys in raw mode. Returns a function that stops reading and restores the terminal's mode. */
export function readKeys(host: Host, onInputs: (inputs: KeyInput[]) => void): () => void {
  const keyboard = host.stdin.isTTY ? host.stdin : controllingTerminal(host);
  if (!keyboard) return () => {};
  const decoder = new StringDecoder();
  let rest = '';
  let timer: NodeJS.Timeout | undefined;

  function feed(text: string, final: boolean): void {
    clearTimeout(timer);
    const parsed = parseInput(rest + text, final);
    rest = parsed.rest;
    if (rest !== '') timer = setTimeout(feed, escapeDelayMs(rest), '', true);
    if (parsed.inputs.length > 0) onInputs(parsed.inputs);
  }
  const onData = (chunk: Buffer | string): void => feed(decoder.write(chunk), false);
  // After a hangup every read and mode change fails. SIGHUP follows, and there is no terminal left to report to.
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
  } catch (error) {
    return noteIgnored('open the terminal to read keys', error);
  }
}
