import { atNextMatch, followed, shifted, toggledWrap } from '../pane/moves.ts';
import { askTo, openShell, togglePage, togglePorts } from './job-keys.ts';
import type { Key } from './keys.ts';
import { changeOrder, openSelected, toggleFailures, toggleFolded, toggleMarks } from './list-keys.ts';
import { goBack, inPane, move, nextPod, quit, startSearch, toggleInJob, toggleOnlyMatches } from './navigation.ts';
import { type KeyHandler, queryOf, type Screen, screenOf, type Ui } from './ui.ts';

export type Binding = {
  keys: Key[];
  /** More keys that do the same, which the help leaves out. */
  aliases?: Key[];
  /** By default, every screen. */
  on?: Screen[];
  help?: string;
  /** The help under `run --rm`, where that differs. */
  helpWithRm?: string;
  /** Its word in the footer. Hints come in the order of the keymap, as many as fit. */
  hint?: string | ((ui: Ui) => string | false);
  run: KeyHandler;
};

const LIST: Screen[] = ['list'];
const JOB: Screen[] = ['job'];
const PANES: Screen[] = ['job', 'page'];

const ifSearching = (hint: string) => (ui: Ui) => queryOf(ui) !== '' && hint;
const ifOn = (screens: Screen[], hint: string) => (ui: Ui) => screens.includes(screenOf(ui)) && hint;
const ifMarked = (hint: string) => (ui: Ui) => screenOf(ui) === 'list' && ui.list.marked.size > 0 && hint;
/** With marks, the footer has room for what can be done with them. */
const unlessMarked = (hint: string) => (ui: Ui) => !ifMarked(hint)(ui) && !ui.page && hint;
const failuresHint = (ui: Ui): string | false => unlessMarked(ui.list.hidden ? 'show failed' : 'hide failed')(ui);
const escapeHint = (ui: Ui): string | false =>
  ifSearching('clear')(ui) || ifMarked('unmark')(ui) || ((screenOf(ui) !== 'list' || !!ui.list.outer) && 'back');

function effect(type: 'repaint' | 'stop' | 'save'): KeyHandler {
  return (ui) => ({ ui, effect: { type } });
}

/** Every key, under its heading in the help. The handler takes the first that is bound on the current screen. */
export const KEYMAP: Record<string, Binding[]> = {
  Everywhere: [
    { keys: ['up', 'down', 'k', 'j'], help: 'one row', run: move },
    { keys: ['pageup', 'pagedown'], aliases: ['ctrl-b', 'ctrl-f'], help: 'one page', run: move },
    { keys: [' '], on: PANES, run: move },
    { keys: ['g', 'G'], aliases: ['home', 'end'], help: 'top, bottom', run: move },
    { keys: ['enter'], aliases: ['l'], on: LIST, help: 'open the row', hint: unlessMarked('open'), run: openSelected },
    { keys: ['escape'], help: 'clear, unmark, go back', hint: escapeHint, run: goBack },
    { keys: ['ctrl-l'], help: 'redraw', run: effect('repaint') },
    { keys: ['ctrl-z'], help: 'to your shell, until fg', run: effect('stop') },
    { keys: ['q'], help: 'quit; Jobs keep running', helpWithRm: 'quit; asks before deleting', run: quit },
    { keys: ['ctrl-c'], help: 'quit', helpWithRm: 'quit, and delete (--rm)', run: quit },
    { keys: ['?'], run: togglePage('help') },
  ],
  'The list': [
    { keys: ['/'], on: LIST, help: 'filter by any column', hint: unlessMarked('filter'), run: startSearch },
    { keys: ['o', 'O'], on: LIST, help: 'next order; reverse it', hint: unlessMarked('order'), run: changeOrder },
    { keys: [' ', '*'], on: LIST, help: 'mark the row; all rows', hint: 'mark', run: toggleMarks },
    { keys: ['H'], on: LIST, help: 'hide the failures so far', hint: failuresHint, run: toggleFailures },
    { keys: ['u'], on: LIST, help: 'unfold or fold all groups', run: toggleFolded },
  ],
  Actions: [
    { keys: ['s'], help: 'open a shell in its pod', hint: unlessMarked('shell'), run: openShell },
    { keys: ['p'], help: 'forward a port, or stop', hint: unlessMarked('port'), run: togglePorts },
    { keys: ['S'], help: 'suspend or resume; asks', hint: ifOn(LIST, 'suspend'), run: askTo('suspend') },
    { keys: ['R'], help: 'run again; asks', hint: ifOn(LIST, 'run again'), run: askTo('runAgain') },
    { keys: ['ctrl-d'], help: 'delete; asks', hint: ifOn(LIST, 'delete'), run: askTo('delete') },
  ],
  Logs: [
    { keys: ['/'], on: PANES, help: 'search', hint: 'search', run: startSearch },
    { keys: ['n', 'N'], on: PANES, help: 'next, previous match', hint: ifSearching('next'), run: inPane(atNextMatch) },
    { keys: ['&'], on: PANES, help: 'hide the other lines', hint: ifSearching('only matches'), run: toggleOnlyMatches },
    { keys: ['tab'], aliases: ['backtab'], on: JOB, help: 'one pod, the next, all', hint: 'pod', run: nextPod },
    { keys: ['f'], on: PANES, help: 'follow or pause', hint: ifOn(JOB, 'follow'), run: inPane(followed) },
    { keys: ['w'], on: PANES, help: 'wrap', hint: 'wrap', run: inPane(toggledWrap) },
    { keys: ['left', 'right', 'h', 'l'], on: PANES, help: 'scroll sideways', run: inPane(shifted) },
    { keys: ['t'], on: JOB, help: 'timestamps', hint: 'times', run: toggleInJob('times') },
    { keys: ['z'], on: JOB, help: 'use the whole window', hint: 'zoom', run: toggleInJob('zoomed') },
    { keys: ['ctrl-s'], on: ['list', 'job'], help: 'save to a file', hint: ifOn(JOB, 'save'), run: effect('save') },
  ],
  Pages: [
    { keys: ['d'], help: 'describe', hint: unlessMarked('describe'), run: togglePage('describe') },
    { keys: ['e'], help: 'events', hint: unlessMarked('events'), run: togglePage('events') },
    { keys: ['y'], help: 'YAML', hint: unlessMarked('yaml'), run: togglePage('yaml') },
    { keys: ['Q'], help: 'queues and quota', hint: unlessMarked('queues'), run: togglePage('queues') },
    { keys: ['m'], help: 'past notices and errors', run: togglePage('messages') },
  ],
};

export const bindingsOf = (ui: Ui): Binding[] =>
  Object.values(KEYMAP)
    .flat()
    .filter(({ on }) => on?.includes(screenOf(ui)) ?? true);
