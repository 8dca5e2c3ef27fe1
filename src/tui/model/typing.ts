import { printable } from '../../support/text.ts';
import { atFirstMatch } from '../pane/moves.ts';
import { isCharacter, type KeyInput } from './keys.ts';
import { withPane, withQuery } from './navigation.ts';
import { type KeyResult, type PortPrompt, queryOf, type Ui, type ViewContext } from './ui.ts';

const MAX_QUERY_LENGTH = 200;

/** The filter or highlight updates with each key. Enter keeps it and jumps to the match; Esc clears it. */
export function afterTyping(ui: Ui, input: KeyInput, { viewport }: ViewContext): Ui {
  const query = queryOf(ui);
  const done = { ...ui, typing: false };
  if (input === 'escape' || ((input === 'enter' || input === 'backspace') && query === '')) return withQuery(done, '');
  if (input === 'enter') return viewport ? withPane(done, atFirstMatch(viewport)) : done;
  return withQuery(ui, edited(query, input));
}

export function afterPortTyping(ui: Ui, prompt: PortPrompt, input: KeyInput): KeyResult {
  if (input !== 'enter' && input !== 'escape')
    return { ui: { ...ui, portPrompt: { ...prompt, text: edited(prompt.text, input) } } };
  const isAccepted = input === 'enter' && /[^\s,]/.test(prompt.text);
  return { ui: { ...ui, portPrompt: undefined }, effect: isAccepted ? { type: 'forward', prompt } : undefined };
}

function edited(query: string, input: KeyInput): string {
  if (typeof input !== 'string') return appended(query, input.pasted.trim());
  if (input === 'backspace') return [...query].slice(0, -1).join('');
  if (input === 'ctrl-w') return query.replace(/\S*\s*$/, '');
  if (input === 'ctrl-u') return '';
  return isCharacter(input) ? appended(query, input) : query;
}

const appended = (query: string, text: string): string => printable(query + text).slice(0, MAX_QUERY_LENGTH);
