import { Box, type BoxProps, type DOMElement, measureElement } from 'ink';
import { type ReactNode, useLayoutEffect, useRef } from 'react';
import { useController } from './hooks.ts';

/** Takes the rows that the screen has left, and reports its size, so that only the rows that fit are rendered. */
export function ScrollArea({
  children,
  marginLeft,
}: { children: ReactNode } & Pick<BoxProps, 'marginLeft'>): ReactNode {
  const controller = useController();
  const ref = useRef<DOMElement>(null);
  useLayoutEffect(() => void (ref.current && controller.resize(measureElement(ref.current))));
  return (
    <Box ref={ref} flexDirection="column" flexGrow={1} flexBasis={0} marginLeft={marginLeft} overflowY="hidden">
      <Box flexDirection="column" flexShrink={0}>
        {children}
      </Box>
    </Box>
  );
}
