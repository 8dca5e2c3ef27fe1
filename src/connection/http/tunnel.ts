import { request } from 'node:http';
import type { Socket } from 'node:net';
import { UserError } from '../../support/errors.ts';
import { basicAuthOf } from './endpoint.ts';
import { CHECK_PROXY_AUTH, isSocks, portOf } from './proxy.ts';

/** Asks the proxy at the other end of `socket` to relay it to `destination`. The proxy resolves the name. */
export async function tunnel(socket: Socket, proxy: URL, destination: URL): Promise<void> {
  if (!isSocks(proxy)) return tunnelWithConnect(socket, proxy, destination);
  const { tunnelWithSocks } = await import('./socks.ts');
  return tunnelWithSocks(socket, proxy, destination);
}

function tunnelWithConnect(socket: Socket, proxy: URL, destination: URL): Promise<void> {
  const path = `${destination.hostname}:${portOf(destination)}`;
  const proxyAuth = basicAuthOf(proxy);
  const headers = { host: path, connection: 'keep-alive', ...(proxyAuth && { 'proxy-authorization': proxyAuth }) };
  return new Promise((resolve, reject) => {
    request({ method: 'CONNECT', path, headers, createConnection: () => socket })
      .on('error', reject)
      .on('connect', ({ statusCode = 0 }) => {
        if (statusCode >= 200 && statusCode < 300) return resolve();
        const problem = `the proxy ${proxy.host} answered HTTP ${statusCode} when asked for ${path}`;
        if (statusCode >= 500 || statusCode === 408 || statusCode === 429) return reject(new Error(problem));
        reject(
          new UserError(problem, statusCode === 407 ? CHECK_PROXY_AUTH : { nextStep: 'Check the proxy, or NO_PROXY.' }),
        );
      })
      .end();
  });
}
