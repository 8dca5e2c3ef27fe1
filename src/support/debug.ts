import { channel } from 'node:diagnostics_channel';
import { explain } from './errors.ts';

const ignoredErrors = channel('kubectl-kjob:ignored-error');

/** Records an error that kjob carries on without, so that `-v` shows it. `action` reads like "list LocalQueues". */
export function noteIgnored(action: string, error: unknown): undefined {
  if (ignoredErrors.hasSubscribers) ignoredErrors.publish(`could not ${action}: ${explain(error)}`);
}

/** The same as a handler for `catch`. Once `signal` has aborted, an error is expected and not recorded. */
export const ignoreError =
  (action: string, signal?: AbortSignal) =>
  (error: unknown): undefined =>
    signal?.aborted ? undefined : noteIgnored(action, error);

/** Returns a function that removes the listener. */
export function onIgnoredError(listener: (message: string) => void): () => void {
  const onMessage = (message: unknown): void => listener(message as string);
  ignoredErrors.subscribe(onMessage);
  return () => ignoredErrors.unsubscribe(onMessage);
}
