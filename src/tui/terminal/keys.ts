/* eslint-disable no-control-regex -- keys arrive as control characters */

/** One typed character, or a name such as `up`, `enter` or `ctrl-d`. */
export type Key = string;
export type KeyInput = Key | { pasted: string };

const PASTE = { start: '\x1b[200~', end: '\x1b[201~' };
const SEQUENCE = /\x1b(?:\[(\d*)[0-?]*[ -/]*([@-~])|O([A-Z]))/y;
const UNFINISHED = /\x1b(?:\[[0-?]*[ -/]*|O)?$/y;

const BY_LETTER: Record<string, Key> = { A: 'up', B: 'down', C: 'right', D: 'left', H: 'home', F: 'end', Z: 'backtab' };
const BY_NUMBER: Record<string, Key> = { 1: 'home', 4: 'end', 5: 'pageup', 6: 'pagedown', 7: 'home', 8: 'end' };
const CONTROLS: Record<string, Key> = {
  '\r': 'enter',
  '\n': 'enter',
  '\t': 'tab',
  '\b': 'backspace',
  '\x7f': 'backspace',
  '\x1b': 'escape',
};

/**
 * Parses every key in a chunk; ink's `useInput` would treat a run of letters as one key. `rest` is an incomplete escape
 * sequence, to prepend to the next chunk. With `final` no more input is coming, so a lone ESC is the Escape key.
 */
export function parseInput(chunk: string, final = false): { inputs: KeyInput[]; rest: string } {
  const inputs: KeyInput[] = [];
  let offset = 0;
  while (offset < chunk.length) {
    if (chunk.startsWith(PASTE.start, offset)) {
      const end = chunk.indexOf(PASTE.end, offset);
      if (end < 0 && !final) break;
      inputs.push({ pasted: chunk.slice(offset + PASTE.start.length, end < 0 ? undefined : end) });
      offset = end < 0 ? chunk.length : end + PASTE.end.length;
      continue;
    }
    SEQUENCE.lastIndex = UNFINISHED.lastIndex = offset;
    if (!final && UNFINISHED.test(chunk)) break;
    const sequence = SEQUENCE.exec(chunk);
    const text = sequence?.[0] ?? String.fromCodePoint(chunk.codePointAt(offset) ?? 0);
    const key = sequence ? sequenceKey(sequence) : characterKey(text);
    if (key !== undefined) inputs.push(key);
    offset += text.length;
  }
  return { inputs, rest: chunk.slice(offset) };
}

export const isCharacter = (key: Key): boolean => [...key].length === 1;

/** How long to wait for the rest of an escape sequence. A lone ESC may be the Escape key, so it gets a short wait. */
export const escapeDelayMs = (rest: string): number => (rest === '\x1b' ? 30 : 1000);

function sequenceKey([, number = '', finalByte, letter]: RegExpExecArray): Key | undefined {
  return finalByte === '~' ? BY_NUMBER[number] : BY_LETTER[finalByte ?? letter ?? ''];
}

function characterKey(character: string): Key {
  const code = character.charCodeAt(0);
  return CONTROLS[character] ?? (code < 0x20 ? `ctrl-${String.fromCharCode(code + 0x60)}` : character);
}
