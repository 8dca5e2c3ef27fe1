import { type TerminalSuspension, useApp, useStdout, useWindowSize } from 'ink';
import { type Ref, useEffect, useImperativeHandle, useRef } from 'react';

export type TerminalHandle = {
  repaint(): void;
  /** Restores the normal screen and line-buffered stdin while `use` runs. Calls may overlap. */
  lend<T>(use: () => Promise<T>): Promise<T>;
};

// Auto-wrap is off, so that a terminal that draws an emoji wider than ink measures it cannot shift the rows below.
const MODES = { enter: '\x1b[?7l', leave: '\x1b[?7h' };
const CLEAR = '\x1b[2J\x1b[H';

/** Sets the terminal's modes that ink does not, and offers a `TerminalHandle` through `ref`. */
export function useTerminal(ref: Ref<TerminalHandle>): void {
  const { suspendTerminal } = useApp();
  const { stdout, write } = useStdout();
  const { columns, rows } = useWindowSize();
  const loan = useRef({ borrowers: 0, suspension: undefined as Promise<TerminalSuspension> | undefined }).current;
  const isMounted = useRef(false);

  // Terminals differ in what a resize does to the text and the cursor.
  useEffect(() => void (isMounted.current && write(CLEAR)), [columns, rows]);
  useEffect(() => {
    isMounted.current = true;
    stdout.write(MODES.enter);
    return () => {
      isMounted.current = false;
      if (loan.borrowers === 0) stdout.write(MODES.leave);
    };
  }, []);

  async function lend<T>(use: () => Promise<T>): Promise<T> {
    if (loan.borrowers++ === 0) {
      loan.suspension = suspendTerminal();
      stdout.write(MODES.leave);
    }
    const suspension = await loan.suspension;
    try {
      return await use();
    } finally {
      if (--loan.borrowers === 0 && isMounted.current) {
        // A stopped process misses SIGWINCH, and Node has no public way to ask for the size again.
        (stdout as { _refreshSize?: () => void })._refreshSize?.();
        stdout.write(MODES.enter);
        await suspension?.resume();
      }
    }
  }
  useImperativeHandle(ref, () => ({ lend, repaint: () => write(CLEAR) }), []);
}
