import type { Key } from '../terminal/keys.ts';
import { type Pane, Viewport } from './pane.ts';

const HORIZONTAL_STEP = 20;

/** How many rows a key moves, in a list or a pane that is `height` rows high. */
export function movement(key: Key, height: number): number | undefined {
  const page = Math.max(1, height - 1);
  const moves: [Key[], number][] = [
    [['up', 'k'], -1],
    [['down', 'j'], 1],
    [['pageup', 'ctrl-b'], -page],
    [['pagedown', 'ctrl-f', ' '], page],
    [['home', 'g'], -Infinity],
    [['end', 'G'], Infinity],
  ];
  return moves.find(([keys]) => keys.includes(key))?.[1];
}

/** Undefined if the key is not bound in a pane. */
export function paneAfterKey(viewport: Viewport, key: Key): Pane | undefined {
  const { pane, document, size } = viewport;
  const rows = movement(key, size.height);
  if (rows === Infinity) return { ...pane, top: undefined };
  if (rows === -Infinity) return { ...pane, top: { line: document.first, row: 0 } };
  if (rows !== undefined) return { ...pane, top: viewport.scrolled(rows) };
  switch (key) {
    case 'left':
    case 'h':
      return { ...pane, left: Math.max(0, pane.left - HORIZONTAL_STEP) };
    case 'right':
    case 'l':
      return pane.wrap ? pane : { ...pane, left: pane.left + HORIZONTAL_STEP };
    case 'w':
      return { ...pane, wrap: !pane.wrap, left: 0 };
    case 'f':
      return { ...pane, top: pane.top ? undefined : viewport.top() };
    case 'n':
    case 'N':
      return pane.query === '' ? pane : atNextMatch(viewport, key === 'n' ? 1 : -1);
    default:
      return undefined;
  }
}

/** Jumps to the first match of a new query: the last in the document while following, otherwise the next one down. */
export function atFirstMatch(viewport: Viewport): Pane {
  const { pane, document } = viewport;
  if (pane.query === '' || pane.onlyMatches) return pane;
  const match = pane.top ? viewport.find(viewport.top().line, 1) : viewport.find(document.end - 1, -1);
  return atMatch(viewport, match);
}

function atNextMatch(viewport: Viewport, step: 1 | -1): Pane {
  const { first, last } = viewport.visible();
  const { match } = viewport.pane;
  const edge = step === 1 ? first : last;
  const from = match !== undefined && match >= first && match <= last ? match + step : edge;
  return atMatch(viewport, viewport.find(from, step));
}

function atMatch(viewport: Viewport, match: number | undefined): Pane {
  const { pane, size } = viewport;
  if (match === undefined) return { ...pane, match };
  const { first, last } = viewport.visible();
  const column = viewport.matchEnd(match);
  const row = pane.wrap ? Math.floor(Math.max(0, column - 1) / Math.max(1, size.width)) : 0;
  const left = pane.wrap || column < size.width ? 0 : column - Math.floor(size.width / 2);
  const isOnScreen = match >= first && match <= last && row === 0;
  const atEnd = (): Pane['top'] => new Viewport(viewport.document, { ...pane, top: undefined }, size).top();
  const top = isOnScreen ? viewport.top() : viewport.scrolled(-Math.floor(size.height / 2), { line: match, row });
  return { ...pane, match, left, top: top ?? atEnd() };
}
