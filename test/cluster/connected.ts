import { Cluster } from '../../src/cluster/cluster.ts';
import { Client } from '../../src/connection/client.ts';
import { connect } from '../../src/connection/connect.ts';
import { MINUTE } from '../support/fake-clock.ts';
import { test as inProcessTest } from '../support/in-process.ts';

/** Adds a `cluster` that is connected to the loopback server, and a controller `stop` that aborts after the test. */
export const test = inProcessTest.extend({
  async cluster({ sandbox, clock, server: _server }, use) {
    const host = { env: sandbox.env, platform: process.platform, clock };
    const flags = { 'as-group': [], 'as-user-extra': [] };
    const { transport, server } = await connect(flags, { host, userAgent: 'test', warn() {} });
    const client = new Client(transport, {
      server,
      reconnectTimeoutMs: MINUTE,
      clock,
      warn() {},
      onContactChange() {},
    });
    await use(new Cluster(client));
    client.close();
  },

  async stop({ cluster: _cluster }, use) {
    const stop = new AbortController();
    await use(stop);
    stop.abort();
  },
});

/** Advances the clock until the promise settles, and returns it. */
export async function finished(clock, promise) {
  let isSettled = false;
  void Promise.allSettled([promise]).then(() => (isSettled = true));
  await clock.until(() => isSettled);
  return promise;
}
