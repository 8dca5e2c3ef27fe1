import type { Clock } from '../../../src/support/clock.ts';
import { failureStatus } from '../resources.ts';
import { type ReceivedRequest, type Reply, failure } from './request.ts';

/** Answers a request in the server's place. The request takes effect only if it calls `serve`. */
export type Interceptor = (
  request: ReceivedRequest,
  server: { serve(): Promise<Reply>; clock: Clock },
) => Reply | Promise<Reply>;

/** Refuses the request before it takes effect. */
export function failWith(code: number, reason = 'InternalError', message = reason): Interceptor {
  return () => failure(code, reason, message);
}

/** Refuses the request as API Priority and Fairness does. */
export function throttle(seconds: number): Interceptor {
  return () => ({ code: 429, body: failureStatus(429, 'TooManyRequests'), headers: { 'retry-after': `${seconds}` } });
}

/** Resets the stream before the request takes effect. */
export const reset: Interceptor = () => (response) => response.destroy(new Error('reset by a test'));

/** Never answers. The client's limit on that is real time, so end the wait by a limit or an interrupt. */
export const hang: Interceptor = () => () => {};

/** Opens a watch or a log, and sends nothing on it. */
export const silence: Interceptor = () => (response) => response.writeHead(200).write('');

/** Lets the request take effect, and then answers as `fault` does: `afterEffect(reset)` loses the reply. */
export function afterEffect(fault: Interceptor): Interceptor {
  return async (request, server) => {
    await server.serve();
    return fault(request, server);
  };
}

/** Holds the request for that long. */
export function delayRequest(ms: number): Interceptor {
  return (_request, { serve, clock }) => new Promise<void>((resolve) => clock.setTimer(ms, resolve)).then(serve);
}

/** Lets the request take effect at once, and holds its reply for that long. */
export function delayReply(ms: number): Interceptor {
  return async (_request, { serve, clock }) => {
    const reply = await serve();
    return new Promise((resolve) => clock.setTimer(ms, () => resolve(reply)));
  };
}

/** Runs `action` just before the request is served, as a rival client might. */
export function precededBy(action: (request: ReceivedRequest) => unknown): Interceptor {
  return (request, { serve }) => {
    action(request);
    return serve();
  };
}
