import type { EventSink } from '../../events/events.ts';
import { isEnd } from '../../state/report.ts';
import type { Clock } from '../../support/clock.ts';

/** A helper usually runs sooner than this, and is then not worth a line. */
const QUIET_MS = 4000;

/** Turns the helper Job's reports into a notice for each state that lasts. Events that are not about it pass. */
export function helperNarrator(clock: Clock, claim: string, sink: EventSink): { sink: EventSink; stop(): void } {
  let latest = '';
  let cancel = (): void => {};
  const onEvent: EventSink = (event) => {
    // The first try runs as root, and the next one answers this warning where the level is enforced.
    if (event.type === 'notice' && event.message.includes('would violate PodSecurity')) return undefined;
    if (event.type === 'notice' || event.type === 'contact' || event.type === 'error') return sink(event);
    if (event.type !== 'report') return undefined;
    const { name, state, message } = event.report;
    const text = `the helper for pvc/${claim}, job/${name}, is ${state}${message && `: ${message}`}`;
    if (text === latest) return undefined;
    latest = text;
    cancel();
    if (state === 'running' || isEnd(state)) return undefined;
    cancel = clock.setTimer(QUIET_MS, () => void sink({ type: 'notice', job: null, message: text }));
    return undefined;
  };
  return { sink: onEvent, stop: () => cancel() };
}
