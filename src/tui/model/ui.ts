import type { JobRef } from '../../events/job-ref.ts';
import type { JobReport } from '../../state/report.ts';
import type { ListEntry } from '../list/entry.ts';
import type { ListingQuery } from '../list/listing.ts';
import { NEW_PANE, type Pane, type Size, type Viewport } from '../pane/viewport.ts';
import type { Scrollback } from '../scrollback/scrollback.ts';
import type { Key } from './keys.ts';
import type { StatusMessage, Store } from './store.ts';

export type ViewTitle = { context: string | undefined; namespace: string | undefined; selector: string | undefined };

/** Everything that a component or a key depends on, besides the `Ui`. */
export type ViewContext = {
  store: Store;
  logs: Scrollback;
  title: ViewTitle;
  /** The part of the window that scrolls, as ink last laid it out. */
  size: Size;
  /** The page or the logs in that part. Undefined in the list. */
  viewport?: Viewport;
  now: number;
  /** Under `run --rm`, how many Jobs quitting would delete now. */
  deletedOnQuit?: number;
};

/** What the components draw. */
export type ViewState = ViewContext & { ui: Ui };

/** The navigation state. A page is drawn instead of the open Job, and the open Job instead of the list. */
export type Ui = {
  list: ListUi;
  job: JobUi | undefined;
  page: PageUi | undefined;
  /** A Job to select, or to open, once its first report arrives. */
  pendingJob: { namespace: string; name: string; kind?: string; uid?: string | null; open: boolean } | undefined;
  /** Whether keys go into the filter or the search. */
  typing: boolean;
  confirmation: Confirmation | undefined;
  portPrompt: PortPrompt | undefined;
  /** Whether the view asks what to do with the running Jobs of `run --rm`. */
  isQuitting: boolean;
  /** The last message that a key press dismissed. */
  dismissed: StatusMessage | undefined;
  hasInteracted: boolean;
};

export type ListUi = ListingQuery & {
  /** The key of the selected row. */
  selected: string | undefined;
  index: number;
  top: number;
  /** The uids of the marked Jobs. */
  marked: ReadonlySet<string>;
  /** In a group, the list to go back to. */
  outer: ListUi | undefined;
};

export type JobUi = {
  /** The latest report, which is kept after the Job is removed. */
  report: JobReport;
  pane: Pane;
  pod: string | undefined;
  times: boolean;
  /** Whether the logs have the whole window. */
  zoomed: boolean;
};

export type PageUi = { pane: Pane } & (
  | { kind: 'help' | 'messages' | 'queues' }
  | { kind: 'events'; report: JobReport }
  /** The lines are undefined until they are fetched. */
  | { kind: 'describe' | 'yaml'; report: JobReport; lines: string[] | undefined }
);

export type JobAction = 'suspend' | 'resume' | 'delete' | 'runAgain';
export type Confirmation = { action: JobAction; jobs: JobRef[] };
export type PortPrompt = { job: JobRef; index: number | undefined; text: string };

/** A side effect that a key press requests, and that the controller runs. */
export type ViewEffect =
  | { type: 'quit' | 'quitAndDelete' | 'stop' | 'repaint' | 'save' }
  | { type: 'fetch'; kind: 'describe' | 'yaml'; report: JobReport }
  | { type: 'act'; confirmation: Confirmation }
  | { type: 'shell'; job: JobRef; pod: string }
  | { type: 'forward'; prompt: PortPrompt }
  | { type: 'stopForwarding'; job: JobRef }
  | { type: 'message'; text: string };

export type KeyResult = { ui: Ui; effect?: ViewEffect };
export type KeyHandler = (ui: Ui, context: ViewContext, key: Key) => KeyResult;

export type Screen = 'list' | 'job' | 'page';
export const screenOf = ({ page, job }: Ui): Screen => (page ? 'page' : job ? 'job' : 'list');

export const NEW_LIST: ListUi = {
  group: undefined,
  filter: '',
  order: 'attention',
  isReversed: false,
  isFolded: true,
  hidden: undefined,
  selected: undefined,
  index: 0,
  top: 0,
  marked: new Set(),
  outer: undefined,
};

export function initialUi(open: { namespace: string; name: string } | undefined): Ui {
  return {
    list: NEW_LIST,
    job: undefined,
    page: undefined,
    pendingJob: open && { ...open, open: true },
    typing: false,
    confirmation: undefined,
    portPrompt: undefined,
    isQuitting: false,
    dismissed: undefined,
    hasInteracted: false,
  };
}

export function openedJob(report: JobReport): JobUi {
  return { report, pane: NEW_PANE, pod: undefined, times: false, zoomed: false };
}

/** The Job that keys act on: that of the page, the open one, or the selected one. */
export function currentReport(ui: Ui, context: ViewContext): JobReport | undefined {
  if (ui.page) return 'report' in ui.page ? ui.page.report : undefined;
  return ui.job?.report ?? selectedEntry(ui, context)?.report;
}

export const selectedEntry = ({ list, pendingJob }: Ui, { store }: ViewContext): ListEntry | undefined =>
  pendingJob?.open ? undefined : store.listing(list).entries[list.index];

/** The search of the visible page or logs, or else the list's filter. */
export const queryOf = (ui: Ui): string => (ui.page ?? ui.job)?.pane.query ?? ui.list.filter;
