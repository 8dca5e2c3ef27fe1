import type { ChalkInstance } from 'chalk';
import type { State } from '../state/report.ts';

export const STATE_COLORS = {
  queued: 'yellow',
  suspended: 'yellow',
  starting: 'cyan',
  running: 'cyan',
  stuck: 'red',
  succeeded: 'green',
  failed: 'red',
  deleted: 'red',
} as const satisfies Record<State, string>;

export const paintState = (colors: ChalkInstance, state: State | null): ((text: string) => string) =>
  state === null ? colors.red : colors[STATE_COLORS[state]];
