import { bindingsOf } from './keymap.ts';
import type { Key, KeyInput } from './keys.ts';
import { afterPortTyping, afterTyping } from './typing.ts';
import { type KeyResult, screenOf, type Ui, type ViewContext } from './ui.ts';

/** These work during a search or a question too. */
const TERMINAL_KEYS: Key[] = ['ctrl-c', 'ctrl-z', 'ctrl-l'];

/** `before` must be reconciled. Only an `act` effect changes the cluster, and only `y` at a confirmation returns one. */
export function handleInput(before: Ui, input: KeyInput, context: ViewContext): KeyResult {
  if (typeof input === 'string' && TERMINAL_KEYS.includes(input)) return runBinding(before, input, context);
  const ui = { ...before, hasInteracted: true, dismissed: context.store.messages.at(-1) };
  if (ui.typing) return { ui: afterTyping(ui, input, context) };
  if (ui.portPrompt) return afterPortTyping(ui, ui.portPrompt, input);
  if (typeof input !== 'string') return { ui: before };
  if (ui.isQuitting && input !== 'q') {
    const type = input === 'd' ? 'quitAndDelete' : input === 'l' ? 'quit' : undefined;
    return { ui: { ...ui, isQuitting: false }, effect: type && { type } };
  }
  if (ui.confirmation && input !== 'q') {
    const answered = { ...ui, confirmation: undefined };
    if (input !== 'y' && input !== 'Y') return { ui: answered };
    const list = screenOf(ui) === 'list' ? { ...ui.list, marked: new Set<string>() } : ui.list;
    return { ui: { ...answered, list }, effect: { type: 'act', confirmation: ui.confirmation } };
  }
  return runBinding(ui, input, context);
}

function runBinding(ui: Ui, key: Key, context: ViewContext): KeyResult {
  const binding = bindingsOf(ui).find(({ keys, aliases }) => keys.includes(key) || aliases?.includes(key));
  return binding?.run(ui, context, key) ?? { ui };
}
