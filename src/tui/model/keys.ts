import type { Key as InkKey } from 'ink';

/** One typed character, or a name such as `up`, `enter` or `ctrl-d`. */
export type Key = string;
export type KeyInput = Key | { pasted: string };

const NAVIGATION = ['upArrow', 'downArrow', 'leftArrow', 'rightArrow', 'pageUp', 'pageDown', 'home', 'end'] as const;
const CONTROLS: Record<string, Key> = { '\r': 'enter', '\n': 'enter', '\t': 'tab' };
const LABELS: Record<Key, string> = {
  ...{ up: '↑', down: '↓', left: '←', right: '→', pageup: 'PgUp', pagedown: 'PgDn' },
  ...{ enter: 'Enter', escape: 'Esc', tab: 'Tab', ' ': 'Space' },
};

/** Names what `useInput` reports. It passes keys that arrive together as one text, and Esc before a key as Meta. */
export function keysOf(input: string, key: InkKey): Key[] {
  const navigation = NAVIGATION.find((name) => key[name]);
  if (navigation) return [navigation.replace('Arrow', '').toLowerCase()];
  const keys = key.meta ? ['escape'] : [];
  const name = (['escape', 'backspace', 'tab'] as const).find((each) => key[each]);
  if (name) return [...keys, key.tab && key.shift ? 'backtab' : name];
  if (key.ctrl) return [...keys, `ctrl-${input}`];
  return [...keys, ...Array.from(input, characterKey)];
}

export const isCharacter = (key: Key): boolean => [...key].length === 1;

export const keyLabel = (key: Key): string =>
  LABELS[key] ?? key.replace(/^ctrl-(.)/, (_, letter: string) => `Ctrl-${letter.toUpperCase()}`);

/** Shorter, for the footer. */
export const hintLabel = (key: Key): string =>
  key === 'up' ? '↑↓' : (LABELS[key]?.toLowerCase() ?? keyLabel(key).replace('Ctrl-', '^'));

const characterKey = (character: string): Key =>
  CONTROLS[character] ?? (character < ' ' ? `ctrl-${String.fromCharCode(character.charCodeAt(0) + 0x60)}` : character);
