import { type TerminalSuspension, useApp, useStdout, useWindowSize } from 'ink';
import { type Ref, useEffect, useImperativeHandle, useState } from 'react';
import type { JobReport } from '../../state/report.ts';
import { hasStartedOrEnded } from './title.ts';

export type TerminalHandle = {
  repaint(): void;
  /** Restores the normal screen, the title and line-buffered stdin while `use` runs. Calls may overlap. */
  lend<T>(use: () => Promise<T>): Promise<T>;
};

type TerminalState = {
  isMounted: boolean;
  borrowers: number;
  suspension?: Promise<TerminalSuspension>;
  title: string;
  openJob?: JobReport;
};

const setTitle = (title: string): string => `\x1b]2;${title}\x1b\\`;
// Auto-wrap is off, so that a terminal that draws an emoji wider than ink measures it cannot shift the rows below.
// The old title goes on the terminal's stack. One that has no stack shows its default for an empty title.
const MODES = { enter: '\x1b[?7l\x1b[22;2t', leave: `\x1b[?7h${setTitle('')}\x1b[23;2t` };
const CLEAR = '\x1b[2J\x1b[H';
const BELL = '\x07';

/** What ink leaves out: auto-wrap, the title, and the bell for the open Job. `ref` gets a `TerminalHandle`. */
export function useTerminal(ref: Ref<TerminalHandle>, title: string, openJob: JobReport | undefined): void {
  const { suspendTerminal } = useApp();
  const { stdout, write } = useStdout();
  const { columns, rows } = useWindowSize();
  const [state] = useState<TerminalState>({ isMounted: false, borrowers: 0, title });
  const writeUnlessLent = (text: string): void => void (state.borrowers === 0 && stdout.write(text));

  // Terminals differ in what a resize does to the text and the cursor.
  useEffect(() => void (state.isMounted && write(CLEAR)), [columns, rows]);
  useEffect(() => {
    state.isMounted = true;
    stdout.write(MODES.enter);
    return () => {
      state.isMounted = false;
      writeUnlessLent(MODES.leave);
    };
  }, []);
  useEffect(() => writeUnlessLent(setTitle((state.title = title))), [title]);
  useEffect(() => {
    if (hasStartedOrEnded(state.openJob, openJob)) writeUnlessLent(BELL);
    state.openJob = openJob;
  }, [openJob]);

  async function lend<T>(use: () => Promise<T>): Promise<T> {
    if (state.borrowers++ === 0) {
      state.suspension = suspendTerminal();
      stdout.write(MODES.leave);
    }
    const suspension = await state.suspension;
    try {
      return await use();
    } finally {
      if (--state.borrowers === 0 && state.isMounted) {
        // A stopped process misses SIGWINCH, and Node has no public way to ask for the size again.
        (stdout as { _refreshSize?: () => void })._refreshSize?.();
        stdout.write(MODES.enter + setTitle(state.title));
        await suspension?.resume();
      }
    }
  }
  useImperativeHandle(ref, () => ({ lend, repaint: () => write(CLEAR) }), []);
}
