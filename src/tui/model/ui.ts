import type { JobRef } from '../../events/job-ref.ts';
import type { JobReport } from '../../state/report.ts';
import type { Scrollback } from '../scrollback/scrollback.ts';
import type { Size } from '../text/row.ts';
import type { Order } from './listing.ts';
import { NEW_PANE, type Pane } from './pane.ts';
import type { Message, Store } from './store.ts';

export type Title = { context: string | undefined; namespace: string | undefined; selector: string | undefined };

/** Everything that a frame or a key depends on, besides the `Ui`. */
export type World = { store: Store; logs: Scrollback; title: Title; size: Size; now: number };

/** Where the user is. A page covers the open Job, which covers the list. */
export type Ui = {
  list: ListUi;
  job: JobUi | undefined;
  page: PageUi | undefined;
  /** A Job to go to once its report comes. */
  awaited: { namespace: string; name: string; uid?: string | null; open: boolean } | undefined;
  /** Whether keys go into the filter or the search. */
  typing: boolean;
  question: Question | undefined;
  /** The last message that a key has put away. */
  dismissed: Message | undefined;
  touched: boolean;
};

export type ListUi = { selected: string | undefined; index: number; top: number; filter: string; order: Order };

export type JobUi = {
  /** The last one, which stays when the Job is removed. */
  report: JobReport;
  pane: Pane;
  pod: string | undefined;
  times: boolean;
  /** Whether the logs have the whole window. */
  zoomed: boolean;
};

export type PageUi = { pane: Pane } & (
  | { kind: 'help' | 'messages' }
  | { kind: 'events'; report: JobReport }
  /** The lines are undefined until they are fetched. */
  | { kind: 'describe' | 'yaml'; report: JobReport; lines: string[] | undefined }
);

export type Action = 'suspend' | 'resume' | 'delete' | 'runAgain';
export type Question = { action: Action; job: JobRef };

/** What a key asks of the world outside. */
export type Effect =
  | { type: 'quit' | 'stop' | 'repaint' }
  | { type: 'save'; job: JobUi }
  | { type: 'fetch'; kind: 'describe' | 'yaml'; report: JobReport }
  | { type: 'act'; question: Question }
  | { type: 'say'; text: string };

export type Step = { ui: Ui; effect?: Effect };

export function initialUi(open: { namespace: string; name: string } | undefined): Ui {
  return {
    list: { selected: undefined, index: 0, top: 0, filter: '', order: 'attention' },
    job: undefined,
    page: undefined,
    awaited: open && { ...open, open: true },
    typing: false,
    question: undefined,
    dismissed: undefined,
    touched: false,
  };
}

export function openedJob(report: JobReport): JobUi {
  return { report, pane: NEW_PANE, pod: undefined, times: false, zoomed: false };
}

/** The search of the page or the logs in front, or else the list's filter. */
export const queryOf = (ui: Ui): string => (ui.page ?? ui.job)?.pane.query ?? ui.list.filter;
