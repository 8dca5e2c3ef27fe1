/* eslint-disable no-control-regex -- these patterns exist to find escape sequences */
const SEQUENCE = /\x1b\[\?([\d;]+)([hl])|\x1b\[([\d;:]*)([mr])|\x1b([=>])/g;
const MAX_SEQUENCE_LENGTH = 64;

/** The DEC private modes that are on in a fresh terminal: wrapping, and the cursor. */
const ON_BY_DEFAULT = new Set([7, 25]);
/** Those, and cursor keys, mouse and focus reports, the alternate screen, bracketed paste and synchronized output. */
const RESTORED = new Set([
  ...ON_BY_DEFAULT,
  1,
  9,
  47,
  1000,
  1002,
  1003,
  1004,
  1005,
  1006,
  1015,
  1047,
  1049,
  2004,
  2026,
]);

/** Follows what a program's output does to the terminal, to undo it where the program is cut off before it can. */
export class TerminalModes {
  readonly #undo = new Map<string, string>();
  #unfinished = '';

  /** `text` has one character for each byte. */
  observe(text: string): void {
    const all = this.#unfinished + text;
    this.#unfinished = /\x1b(\[[\d;:?]*)?$/.exec(all.slice(-MAX_SEQUENCE_LENGTH))?.[0] ?? '';
    for (const [, modes, setting, parameters = '', final, keypad] of all.matchAll(SEQUENCE)) {
      for (const mode of modes?.split(';').map(Number) ?? []) {
        const usual = ON_BY_DEFAULT.has(mode) ? 'h' : 'l';
        if (RESTORED.has(mode)) this.#note(`${mode}`, setting !== usual, `\x1b[?${mode}${usual}`);
      }
      if (final === 'm') this.#note('colors', !/^0*$/.test(parameters), '\x1b[0m');
      // Resetting the scrolling region moves the cursor, so that is saved.
      if (final === 'r') this.#note('region', parameters !== '', '\x1b7\x1b[r\x1b8');
      if (keypad) this.#note('keypad', keypad === '=', '\x1b>');
    }
  }

  /** What to write to undo it all. */
  takeUndo(): string {
    const text = [...this.#undo.values()].reverse().join('');
    this.#undo.clear();
    return text;
  }

  #note(name: string, isChanged: boolean, undo: string): void {
    if (isChanged) this.#undo.set(name, undo);
    else this.#undo.delete(name);
  }
}
