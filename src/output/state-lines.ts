import type { EventSink } from '../events/events.ts';
import { argumentFor } from '../state/names.ts';
import { printable } from '../support/text.ts';
import type { Console } from './console.ts';
import { paintState } from './state-colors.ts';

/** Prints a line on stdout whenever a Job's state or its reason changes. */
export function stateLines(console: Console, withNamespace: boolean): EventSink {
  const printed = new Map<string | null, string>();
  return (event) => {
    if (event.type === 'removed') printed.delete(event.job.uid);
    if (event.type !== 'report') return;
    const { namespace, uid, state, message } = event.report;
    const name = argumentFor(event.report);
    const job = printable(withNamespace ? `${namespace}/${name}` : name);
    const line = `${job} ${paintState(console.outColors, state)(state)}${message && `: ${printable(message)}`}`;
    if (printed.get(uid) !== line)
      console.print([`${new Date(console.clock.now()).toISOString().slice(0, 19)}Z ${line}`]);
    printed.set(uid, line);
  };
}
