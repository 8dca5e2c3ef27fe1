import { request } from 'node:http';
import type { Socket } from 'node:net';
import { UserError } from '../../support/errors.ts';
import { loginHeader } from './endpoint.ts';
import { CHECK_LOGIN, isSocks, portOf } from './proxy.ts';

/** Asks the proxy at the other end of `socket` to relay it to `target`. The proxy resolves the name. */
export async function tunnel(socket: Socket, proxy: URL, target: URL): Promise<void> {
  if (!isSocks(proxy)) return throughConnect(socket, proxy, target);
  const { throughSocks } = await import('./socks.ts');
  return throughSocks(socket, proxy, target);
}

function throughConnect(socket: Socket, proxy: URL, target: URL): Promise<void> {
  const path = `${target.hostname}:${portOf(target)}`;
  const login = loginHeader(proxy);
  const headers = { host: path, connection: 'keep-alive', ...(login && { 'proxy-authorization': login }) };
  return new Promise((resolve, reject) => {
    request({ method: 'CONNECT', path, headers, createConnection: () => socket })
      .on('error', reject)
      .on('connect', ({ statusCode = 0 }) => {
        if (statusCode >= 200 && statusCode < 300) return resolve();
        const problem = `the proxy ${proxy.host} answered HTTP ${statusCode} when asked for ${path}`;
        if (statusCode >= 500 || statusCode === 408 || statusCode === 429) return reject(new Error(problem));
        reject(
          new UserError(problem, statusCode === 407 ? CHECK_LOGIN : { nextStep: 'Check the proxy, or NO_PROXY.' }),
        );
      })
      .end();
  });
}
