import { printable } from '../../support/text.ts';
import { type Input, isCharacter } from '../terminal/keys.ts';
import { focusedViewport, withPane, withQuery } from './focus.ts';
import { atFirstMatch } from './pane-keys.ts';
import { queryOf, type Ui, type World } from './ui.ts';

const LONGEST_QUERY = 200;

/** A filter and a highlight apply at each key. Enter keeps them and goes to the match; Esc drops them. */
export function afterTyping(ui: Ui, input: Input, world: World): Ui {
  const query = queryOf(ui);
  const done = { ...ui, typing: false };
  if (input === 'escape' || ((input === 'enter' || input === 'backspace') && query === '')) return withQuery(done, '');
  if (input === 'enter') {
    const viewport = focusedViewport(done, world);
    return viewport ? withPane(done, atFirstMatch(viewport)) : done;
  }
  return withQuery(ui, printable(edited(query, input)).slice(0, LONGEST_QUERY));
}

function edited(query: string, input: Input): string {
  if (typeof input !== 'string') return query + input.pasted.trim();
  if (input === 'backspace') return [...query].slice(0, -1).join('');
  if (input === 'ctrl-w') return query.replace(/\S*\s*$/, '');
  if (input === 'ctrl-u') return '';
  return isCharacter(input) ? query + input : query;
}
