import { Box } from 'ink';
import type { ReactNode } from 'react';
import { argumentFor, typedName } from '../../state/names.ts';
import { formatDuration } from '../../support/duration.ts';
import { counted, listed } from '../../support/text.ts';
import { truncate } from '../../support/width.ts';
import { bindingsOf } from '../model/keymap.ts';
import { hintLabel } from '../model/keys.ts';
import { type Confirmation, type JobAction, queryOf, type Ui } from '../model/ui.ts';
import { span } from '../pane/spans.ts';
import { ACCENT, BAD, BOLD, DIM, MESSAGE_STYLES, WARNING } from '../theme.ts';
import { useTicking, useView } from './hooks.ts';
import { Paragraph, Styled, Text } from './text.tsx';

const QUESTIONS: Record<JobAction, (jobs: string, its: string) => [question: string, consequence: string]> = {
  suspend: (jobs, its) => [`Suspend ${jobs}?`, ` ${its} pods are stopped.`],
  resume: (jobs) => [`Resume ${jobs}?`, ''],
  delete: (jobs, its) => [`Delete ${jobs}?`, ` ${its} pods and their logs are deleted too.`],
  runAgain: (jobs, its) => [`Run ${jobs} again?`, its === 'Its' ? ' A copy is submitted.' : ' Copies are submitted.'],
};
const MAX_NAMES = 3;

export function Banner({ since, message }: { since: number; message: string }): ReactNode {
  const { columns } = useView();
  const age = useTicking((now) => formatDuration(now - since));
  const text = ` Connection lost, retrying. This data is ${age} old. ${message}`;
  return (
    <Text {...BAD} inverse bold>
      {truncate(text, columns).padEnd(columns)}
    </Text>
  );
}

/** The latest message, and below it a question, the search that is being typed, or hints. */
export function Footer(): ReactNode {
  const { ui, store, now, rows } = useView();
  const message = store.messageAt(now);
  return (
    <Box flexDirection="column" flexShrink={0} paddingX={1}>
      {message && message !== ui.dismissed && rows > 2 && (
        <Paragraph maxRows={Math.min(3, rows - 2)} {...MESSAGE_STYLES[message.tone]}>
          {message.tone === 'error' ? `Error: ${message.text}` : message.text}
        </Paragraph>
      )}
      {ui.isQuitting || ui.confirmation ? (
        <Question />
      ) : ui.typing || ui.portPrompt ? (
        <Input ui={ui} />
      ) : (
        <Hints ui={ui} />
      )}
    </Box>
  );
}

function Question(): ReactNode {
  const { ui, deletedOnQuit = 0 } = useView();
  const action = ui.confirmation?.action;
  const [question, consequence] = ui.confirmation
    ? questionOf(ui.confirmation)
    : [`Quit? --rm is set, and ${counted(deletedOnQuit, 'Job has', 'Jobs have')} not ended.`, ''];
  const answers = action ? ' [y/N]' : '  d delete  l leave running  esc stay';
  const spans = [
    span(question, { ...(action === 'delete' ? BAD : WARNING), bold: true }),
    span(consequence),
    span(answers, BOLD),
  ];
  return (
    <Paragraph maxRows={4}>
      <Styled spans={spans} />
    </Paragraph>
  );
}

function questionOf({ action, jobs }: Confirmation): [question: string, consequence: string] {
  const namespaces = listed([...new Set(jobs.map(({ namespace }) => namespace))], MAX_NAMES);
  if (jobs.length === 1) return QUESTIONS[action](`${jobs.map(typedName).join()} in ${namespaces}`, 'Its');
  const names = listed(jobs.map(argumentFor), MAX_NAMES);
  return QUESTIONS[action](`${jobs.length} Jobs in ${namespaces} (${names})`, 'Their');
}

function Input({ ui }: { ui: Ui }): ReactNode {
  const pane = (ui.page ?? ui.job)?.pane;
  const search = !pane ? 'filter /' : pane.onlyMatches ? 'only lines with &' : 'search /';
  return (
    <Box height={1} columnGap={3} flexWrap="wrap" overflowY="hidden">
      <Text wrap="truncate-start">
        <Text {...ACCENT}>{ui.portPrompt ? `forward to ${ui.portPrompt.job.name}, [LOCAL:]PORT ` : search}</Text>
        {ui.portPrompt?.text ?? queryOf(ui)}
        <Text inverse> </Text>
      </Text>
      <Hint keys="enter" text="accept" />
      <Hint keys="esc" text="cancel" />
    </Box>
  );
}

function Hints({ ui }: { ui: Ui }): ReactNode {
  return (
    <Box height={1} columnGap={2}>
      {/* The hints that do not fit wrap to a second row, which is hidden. */}
      <Box flexGrow={1} flexBasis={0} columnGap={2} flexWrap="wrap" overflowY="hidden">
        {bindingsOf(ui).map(({ keys: [key = ''], hint }) => {
          const text = typeof hint === 'function' ? hint(ui) : hint;
          return text && <Hint key={key} keys={hintLabel(key)} text={text} />;
        })}
      </Box>
      <Hint keys="?" text="help" />
      <Hint keys="q" text="quit" />
    </Box>
  );
}

function Hint({ keys, text }: { keys: string; text: string }): ReactNode {
  return <Styled spans={[span(keys, ACCENT), span(` ${text}`, DIM)]} />;
}
