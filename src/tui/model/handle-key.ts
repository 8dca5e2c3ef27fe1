import { bindingsOf } from './keymap.ts';
import type { Key, KeyInput } from './keys.ts';
import { afterTyping } from './typing.ts';
import type { KeyResult, Ui, ViewContext } from './ui.ts';

/** These work during a search or a question too. */
const TERMINAL_KEYS: Key[] = ['ctrl-c', 'ctrl-z', 'ctrl-l'];

/** `before` must be reconciled. Only an `act` effect changes the cluster, and only `y` at a confirmation returns one. */
export function handleInput(before: Ui, input: KeyInput, context: ViewContext): KeyResult {
  if (typeof input === 'string' && TERMINAL_KEYS.includes(input)) return runBinding(before, input, context);
  const ui = { ...before, hasInteracted: true, dismissed: context.store.messages.at(-1) };
  if (ui.typing) return { ui: afterTyping(ui, input, context) };
  if (typeof input !== 'string') return { ui: before };
  if (ui.isQuitting && input !== 'q') {
    const type = input === 'd' ? 'quitAndDelete' : input === 'l' ? 'quit' : undefined;
    return { ui: { ...ui, isQuitting: false }, effect: type && { type } };
  }
  if (ui.confirmation && input !== 'q') {
    const effect = input.toLowerCase() === 'y' ? ({ type: 'act', confirmation: ui.confirmation } as const) : undefined;
    return { ui: { ...ui, confirmation: undefined }, effect };
  }
  return runBinding(ui, input, context);
}

function runBinding(ui: Ui, key: Key, context: ViewContext): KeyResult {
  const binding = bindingsOf(ui).find(({ keys, aliases }) => keys.includes(key) || aliases?.includes(key));
  return binding?.run(ui, context, key) ?? { ui };
}
