import type { TextProps } from 'ink';
import { STATE_COLORS } from '../output/state-colors.ts';
import type { State } from '../state/report.ts';

export type Style = Omit<TextProps, 'children' | 'wrap'>;

export const PLAIN: Style = {};
export const BOLD: Style = { bold: true };
export const DIM: Style = { dimColor: true };
// Only colours of the terminal's own theme, and never black or white, so that dark and light themes both work.
export const GOOD: Style = { color: 'green' };
export const WARNING: Style = { color: 'yellow' };
export const BAD: Style = { color: 'red' };
export const PREEMPTED: Style = { color: 'magenta' };
export const ACCENT: Style = { color: 'cyan' };

export const MESSAGE_STYLES = { info: ACCENT, warning: WARNING, error: BAD };

const styleOf = (state: State): Style => ({ color: STATE_COLORS[state] });

/** Each state has its own mark, since some share a colour and colour may be off. */
export const STATE_THEME: Record<State, { mark: string; bar: string; style: Style }> = {
  queued: { mark: '○', bar: '░', style: styleOf('queued') },
  suspended: { mark: '‖', bar: '─', style: styleOf('suspended') },
  starting: { mark: '◐', bar: '▒', style: styleOf('starting') },
  running: { mark: '●', bar: '█', style: styleOf('running') },
  stuck: { mark: '!', bar: '▚', style: { ...styleOf('stuck'), bold: true } },
  succeeded: { mark: '✓', bar: '█', style: styleOf('succeeded') },
  failed: { mark: '✗', bar: '█', style: styleOf('failed') },
  deleted: { mark: '-', bar: '█', style: styleOf('deleted') },
};

export const COUNTED_STATES: State[] = ['running', 'starting', 'queued', 'suspended', 'stuck', 'failed', 'succeeded'];

export const stateLabel = (state: State): string => `${STATE_THEME[state].mark} ${state}`;
