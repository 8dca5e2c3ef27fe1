import { atNextMatch, followed, shifted } from '../pane/moves.ts';
import { askTo, togglePage } from './job-keys.ts';
import type { Key } from './keys.ts';
import {
  goBack,
  inJob,
  inPane,
  move,
  nextOrder,
  nextPod,
  openSelected,
  startSearch,
  toggleOnlyMatches,
} from './navigation.ts';
import { type KeyHandler, queryOf, type Screen, screenOf, type Ui } from './ui.ts';

export type Binding = {
  keys: Key[];
  /** More keys that do the same, which the help leaves out. */
  aliases?: Key[];
  /** By default, every screen. */
  on?: Screen[];
  help: string | ((hasRm: boolean) => string);
  /** Its word in the footer. Hints come in the order of the keymap, as many as fit. */
  hint?: string | ((ui: Ui) => string | false);
  run: KeyHandler;
};

const PANES: Screen[] = ['job', 'page'];
const ifSearching = (hint: string) => (ui: Ui) => queryOf(ui) !== '' && hint;
const ifOn =
  (hint: string, ...screens: Screen[]) =>
  (ui: Ui) =>
    screens.includes(screenOf(ui)) && hint;

/** Every key, under its heading in the help. The handler takes the first that is bound on the current screen. */
// prettier-ignore
export const KEYMAP: Record<string, Binding[]> = {
  Moving: [
    { keys: ['up', 'down', 'k', 'j'], help: 'one row', hint: (ui) => (screenOf(ui) === 'list' ? 'select' : 'scroll'), run: move },
    { keys: ['pageup', 'pagedown'], aliases: ['ctrl-b', 'ctrl-f', ' '], help: 'one page', run: move },
    { keys: ['g', 'G'], aliases: ['home', 'end'], help: 'top, bottom', run: move },
    { keys: ['enter'], aliases: ['l'], on: ['list'], help: 'open the Job', hint: 'open', run: openSelected },
    { keys: ['escape'], help: 'clear the search; go back', hint: (ui) => (queryOf(ui) ? 'clear' : ifOn('back', ...PANES)(ui)), run: goBack },
  ],
  Logs: [
    { keys: ['/'], on: PANES, help: 'search', hint: 'search', run: startSearch },
    { keys: ['n', 'N'], on: PANES, help: 'next, previous match', hint: ifSearching('next'), run: inPane(atNextMatch) },
    { keys: ['&'], on: PANES, help: 'hide the other lines', hint: ifSearching('only matches'), run: toggleOnlyMatches },
    { keys: ['tab'], aliases: ['backtab'], on: ['job'], help: 'one pod, the next, all', hint: 'pod', run: inJob(nextPod) },
    { keys: ['f'], on: PANES, help: 'follow or pause', hint: ifOn('follow', 'job'), run: inPane(followed) },
    { keys: ['w'], on: PANES, help: 'wrap', hint: 'wrap', run: inPane(({ pane }) => ({ ...pane, wrap: !pane.wrap, left: 0 })) },
    { keys: ['left', 'right', 'h', 'l'], on: PANES, help: 'scroll sideways', run: inPane(shifted) },
    { keys: ['t'], on: ['job'], help: 'timestamps', hint: 'times', run: inJob((job) => ({ ...job, times: !job.times })) },
    { keys: ['z'], on: ['job'], help: 'use the whole window', hint: 'zoom', run: inJob((job) => ({ ...job, zoomed: !job.zoomed })) },
    { keys: ['ctrl-s'], on: ['list', 'job'], help: 'save to a file', hint: ifOn('save', 'job'), run: (ui) => ({ ui, effect: { type: 'save' } }) },
  ],
  'The list': [
    { keys: ['/'], on: ['list'], help: 'filter by any column', hint: 'filter', run: startSearch },
    { keys: ['o'], on: ['list'], help: 'change the order', hint: 'order', run: nextOrder },
  ],
  Pages: [
    { keys: ['d'], help: 'describe', hint: 'describe', run: togglePage('describe') },
    { keys: ['e'], help: 'events', hint: 'events', run: togglePage('events') },
    { keys: ['y'], help: 'YAML', hint: 'yaml', run: togglePage('yaml') },
    { keys: ['m'], help: 'past notices and errors', run: togglePage('messages') },
    { keys: ['?'], help: 'these keys', run: togglePage('help') },
  ],
  'Changes, which ask first': [
    { keys: ['S'], help: 'suspend or resume', hint: 'suspend', run: askTo('suspend') },
    { keys: ['R'], help: 'run again', hint: 'run again', run: askTo('runAgain') },
    { keys: ['ctrl-d'], help: 'delete', hint: 'delete', run: askTo('delete') },
  ],
  Window: [
    { keys: ['ctrl-l'], help: 'redraw', run: (ui) => ({ ui, effect: { type: 'repaint' } }) },
    { keys: ['ctrl-z'], help: 'to your shell, until fg', run: (ui) => ({ ui, effect: { type: 'stop' } }) },
    {
      keys: ['q'],
      help: (hasRm) => (hasRm ? 'quit; asks before deleting' : 'quit; Jobs keep running'),
      run: (ui, { deletedOnQuit }) => deletedOnQuit ? { ui: { ...ui, confirmation: undefined, isQuitting: true } } : { ui, effect: { type: 'quit' } },
    },
    {
      keys: ['ctrl-c'],
      help: (hasRm) => (hasRm ? 'quit, and delete (--rm)' : 'quit'),
      run: (ui, { deletedOnQuit }) => ({ ui, effect: { type: deletedOnQuit ? 'quitAndDelete' : 'quit' } }),
    },
  ],
};

export const bindingsOf = (ui: Ui): Binding[] =>
  Object.values(KEYMAP)
    .flat()
    .filter(({ on }) => on?.includes(screenOf(ui)) ?? true);
