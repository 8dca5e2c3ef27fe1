import { expect, onTestFinished, test, vi } from 'vitest';
import { startHeartbeat } from '../../src/streams/heartbeat.ts';

test.for([
  ['a silent server is pinged', { bytesPerSecond: 0, isPaused: false }, 3],
  ['no ping is sent while data arrives', { bytesPerSecond: 1, isPaused: false }, 0],
  ['no ping is sent while the reader holds data back', { bytesPerSecond: 0, isPaused: true }, 0],
])('%s', ([, { bytesPerSecond, isPaused }, pings]) => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => vi.useRealTimers());
  const [socket, ping] = [{ bytesRead: 0, once() {} }, vi.fn()];
  startHeartbeat(socket, { ping, isPaused: () => isPaused, confirmDead: async () => false, onDead() {} });
  for (let second = 0; second < 15; second++) {
    socket.bytesRead += bytesPerSecond;
    vi.advanceTimersByTime(1000);
  }
  expect(ping).toHaveBeenCalledTimes(pings);
});
