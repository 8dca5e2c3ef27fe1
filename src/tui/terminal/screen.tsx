import { Box, type Instance, render, Text } from 'ink';
import { memo, type ReactNode, useLayoutEffect } from 'react';
import type { Host } from '../../support/host.ts';

// Pasted text is bracketed, so that it is never taken for keys. Wrapping is off, so that a terminal that draws some
// emoji wider than we count it cannot shift the rows below.
const ENTER_MODES = '\x1b[?2004h\x1b[?7l';
const LEAVE_MODES = '\x1b[?7h\x1b[?2004l';

export type Screen = {
  /** Each line is painted and fits the window. A frame equal to the last one costs nothing. */
  draw(lines: readonly string[]): void;
  /** Makes the next frame start from a blank screen. */
  clear(): void;
  close(): void;
};

/** The alternate screen, on which ink rewrites only what changed. */
export function openScreen({ stdout, stderr, stdin }: Host, onError: (error: unknown) => void): Screen {
  let shown: readonly string[] = [];
  let isClosing = false;
  // ink takes its tree down by itself just before a signal such as SIGHUP or SIGQUIT kills the process.
  const onUnmount = (): void => void (isClosing || onError(new Error('the screen was taken down')));
  stdout.write(ENTER_MODES);
  const ink: Instance = render(<Frame lines={shown} onUnmount={onUnmount} />, {
    stdout,
    stderr,
    stdin,
    // ink would take any terminal under CI=true for a pipe.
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
      if (lines.length === shown.length && lines.every((line, at) => line === shown[at])) return;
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
      {lines.map((line, at) => (
        <Line key={at} text={line} />
      ))}
    </Box>
  );
}

const Line = memo(function Line({ text }: { text: string }): ReactNode {
  // An empty Text has no height.
  return <Text wrap="truncate-end">{text || ' '}</Text>;
});
