import { Box, type Instance, render, Text } from 'ink';
import { memo, type ReactNode, useLayoutEffect } from 'react';
import type { Host } from '../../support/host.ts';

// Bracketed paste is on, so that pasted text is never read as keys. Auto-wrap is off, so that a terminal that draws an
// emoji wider than we measure it cannot shift the rows below.
const ENTER_MODES = '\x1b[?2004h\x1b[?7l';
const LEAVE_MODES = '\x1b[?7h\x1b[?2004l';

export type Screen = {
  /** Each line must already be styled and fit the window. A frame equal to the last one is skipped. */
  draw(lines: readonly string[]): void;
  /** Makes the next frame start from a blank screen. */
  clear(): void;
  close(): void;
};

/** The alternate screen, on which ink rewrites only what changed. */
export function openScreen({ stdout, stderr, stdin }: Host, onError: (error: unknown) => void): Screen {
  let shown: readonly string[] = [];
  let isClosing = false;
  // ink unmounts by itself just before a signal such as SIGHUP or SIGQUIT kills the process.
  const onUnmount = (): void => void (isClosing || onError(new Error('the screen was taken down')));
  stdout.write(ENTER_MODES);
  const ink: Instance = render(<Frame lines={shown} onUnmount={onUnmount} />, {
    stdout,
    stderr,
    stdin,
    // Otherwise ink treats a terminal as a pipe when CI=true.
    interactive: true,
    alternateScreen: true,
    incrementalRendering: true,
    exitOnCtrlC: false,
    patchConsole: false,
    maxFps: 0,
  });
  ink.waitUntilExit().catch(onError);
  return {
    draw(lines) {
      if (lines.length === shown.length && lines.every((line, index) => line === shown[index])) return;
      shown = lines;
      ink.rerender(<Frame lines={lines} onUnmount={onUnmount} />);
    },
    clear() {
      shown = [];
      ink.clear();
    },
    close() {
      isClosing = true;
      ink.unmount();
      stdout.write(LEAVE_MODES);
    },
  };
}

function Frame({ lines, onUnmount }: { lines: readonly string[]; onUnmount: () => void }): ReactNode {
  useLayoutEffect(() => onUnmount, [onUnmount]);
  return (
    <Box flexDirection="column">
      {lines.map((line, index) => (
        <ScreenLine key={index} text={line} />
      ))}
    </Box>
  );
}

const ScreenLine = memo(function ScreenLine({ text }: { text: string }): ReactNode {
  // An empty Text has no height.
  return <Text wrap="truncate-end">{text || ' '}</Text>;
});
