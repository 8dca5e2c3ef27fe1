import type { Key } from '../model/keys.ts';
import { type Pane, Viewport } from './viewport.ts';

const HORIZONTAL_STEP = 20;

export function scrolled(viewport: Viewport, rows: number): Pane {
  const { pane, document } = viewport;
  if (rows === -Infinity) return { ...pane, top: { line: document.first, row: 0 } };
  return { ...pane, top: rows === Infinity ? undefined : viewport.scrolled(rows) };
}

export function shifted({ pane }: Viewport, key: Key): Pane {
  const step = key === 'left' || key === 'h' ? -HORIZONTAL_STEP : HORIZONTAL_STEP;
  return pane.wrap ? pane : { ...pane, left: Math.max(0, pane.left + step) };
}

export const toggledWrap = ({ pane }: Viewport): Pane => ({ ...pane, wrap: !pane.wrap, left: 0 });

export function followed(viewport: Viewport): Pane {
  return { ...viewport.pane, top: viewport.pane.top ? undefined : viewport.top() };
}

/** Jumps to the first match of a new query: the last in the document while following, otherwise the next one down. */
export function atFirstMatch(viewport: Viewport): Pane {
  const { pane, document } = viewport;
  if (pane.query === '' || pane.onlyMatches) return pane;
  const match = pane.top ? viewport.find(viewport.top().line, 1) : viewport.find(document.end - 1, -1);
  return atMatch(viewport, match);
}

export function atNextMatch(viewport: Viewport, key: Key): Pane {
  if (viewport.pane.query === '') return viewport.pane;
  const step = key === 'n' ? 1 : -1;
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
