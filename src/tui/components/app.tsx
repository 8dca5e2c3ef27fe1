import { Box, useApp, useInput, usePaste, useWindowSize } from 'ink';
import { type ReactNode, type Ref, useSyncExternalStore } from 'react';
import { typedName } from '../../state/names.ts';
import type { Controller } from '../controller.ts';
import { type KeyInput, keysOf } from '../model/keys.ts';
import { titleOf } from '../terminal/title.ts';
import { type TerminalHandle, useTerminal } from '../terminal/use-terminal.ts';
import { Banner, Footer } from './footer.tsx';
import { ControllerContext, useView, ViewStateContext } from './hooks.ts';
import { JobList } from './job-list.tsx';
import { JobScreen } from './job-screen.tsx';
import { Page } from './panes.tsx';
import { ColorContext, Text } from './text.tsx';

type AppProps = { controller: Controller; color: boolean; ref: Ref<TerminalHandle> };

/** Clipping sideways makes ink slice every line, so it is on only where the fixed widths may not fit. */
const MIN_UNCLIPPED_COLUMNS = 60;

export function App({ controller, color, ref }: AppProps): ReactNode {
  const state = useSyncExternalStore(controller.subscribe, controller.getState);
  const { columns, rows } = useWindowSize();
  const { exit } = useApp();
  useTerminal(ref, titleOf(state), state.ui.job?.report);
  useInput((input, key) => keysOf(input, key).forEach(press));
  usePaste((pasted) => press({ pasted }));

  function press(input: KeyInput): void {
    try {
      controller.press(input);
    } catch (error) {
      exit(error);
    }
  }

  const overflowX = columns < MIN_UNCLIPPED_COLUMNS ? 'hidden' : 'visible';
  return (
    <ControllerContext value={controller}>
      <ViewStateContext value={{ ...state, columns, rows }}>
        <ColorContext value={color}>
          <Box flexDirection="column" height={rows} overflowX={overflowX} overflowY="hidden">
            {state.store.lostContact && <Banner {...state.store.lostContact} />}
            <Box flexDirection="column" flexGrow={1} flexBasis={0} overflowY="hidden">
              <Body />
            </Box>
            <Footer />
          </Box>
        </ColorContext>
      </ViewStateContext>
    </ControllerContext>
  );
}

function Body(): ReactNode {
  const { viewport, ui } = useView();
  const { page, job, pendingJob } = ui;
  if (page && viewport) return <Page page={page} viewport={viewport} />;
  if (pendingJob?.open)
    return <Text dimColor>{` Waiting for ${typedName(pendingJob)} in ${pendingJob.namespace}…`}</Text>;
  if (job && viewport) return <JobScreen job={job} viewport={viewport} />;
  return <JobList />;
}
