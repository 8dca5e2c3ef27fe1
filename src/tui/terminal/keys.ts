/* eslint-disable no-control-regex -- keys arrive as control characters */

/** One typed character, or a name such as `up`, `enter` or `ctrl-d`. */
export type Key = string;
export type Input = Key | { pasted: string };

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
 * Every key in a chunk; ink's `useInput` would take a run of letters for one. `rest` may be the start of a sequence,
 * to put before the next chunk. With `final`, no more is coming, so a lone ESC is the Escape key.
 */
export function parseInput(chunk: string, final = false): { inputs: Input[]; rest: string } {
  const inputs: Input[] = [];
  let at = 0;
  while (at < chunk.length) {
    if (chunk.startsWith(PASTE.start, at)) {
      const end = chunk.indexOf(PASTE.end, at);
      if (end < 0 && !final) break;
      inputs.push({ pasted: chunk.slice(at + PASTE.start.length, end < 0 ? undefined : end) });
      at = end < 0 ? chunk.length : end + PASTE.end.length;
      continue;
    }
    SEQUENCE.lastIndex = UNFINISHED.lastIndex = at;
    if (!final && UNFINISHED.test(chunk)) break;
    const sequence = SEQUENCE.exec(chunk);
    const text = sequence?.[0] ?? String.fromCodePoint(chunk.codePointAt(at) ?? 0);
    const key = sequence ? sequenceKey(sequence) : characterKey(text);
    if (key !== undefined) inputs.push(key);
    at += text.length;
  }
  return { inputs, rest: chunk.slice(at) };
}

export const isCharacter = (key: Key): boolean => [...key].length === 1;

/** How long to wait for the end of `rest`, in milliseconds. Only Escape is a key by itself. */
export const patienceFor = (rest: string): number => (rest === '\x1b' ? 30 : 1000);

function sequenceKey([, number = '', ending, letter]: RegExpExecArray): Key | undefined {
  return ending === '~' ? BY_NUMBER[number] : BY_LETTER[ending ?? letter ?? ''];
}

function characterKey(character: string): Key {
  const code = character.charCodeAt(0);
  return CONTROLS[character] ?? (code < 0x20 ? `ctrl-${String.fromCharCode(code + 0x60)}` : character);
}
