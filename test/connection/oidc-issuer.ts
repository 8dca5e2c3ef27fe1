import { text } from 'node:stream/consumers';
import { loopbackCertificate } from '../support/loopback.ts';
import { webServer } from './servers.ts';

export function idToken(sub, secondsLeft) {
  const claims = JSON.stringify({ sub, exp: Math.round(Date.now() / 1000) + secondsLeft });
  return `e30.${Buffer.from(claims).toString('base64url')}.signature`;
}

/** An issuer whose refresh tokens, `r0`, `r1` and so on, work once each. `user` makes a kubeconfig's user for it. */
export async function oidcIssuer(sandbox, { secretIn = 'header' } = {}) {
  const issued = [];
  const server = await webServer(sandbox, async (request, response) => {
    const answer = (status, body) => response.writeHead(status).end(JSON.stringify(body));
    if (request.url === '/realm/.well-known/openid-configuration')
      return answer(200, { token_endpoint: `${url}/token` });
    const form = new URLSearchParams(await text(request));
    const isClient =
      secretIn === 'header'
        ? request.headers.authorization === `Basic ${btoa('kjob:s%26cret')}`
        : form.get('client_secret') === 's&cret';
    if (form.get('refresh_token') !== `r${issued.length}`) return answer(400, { error: 'invalid_grant' });
    if (!isClient) return answer(401, { error: 'invalid_client' });
    issued.push(idToken(`refreshed ${issued.length}`, 3600));
    answer(200, { id_token: issued.at(-1), refresh_token: `r${issued.length}` });
  });
  const url = `https://127.0.0.1:${server.port}/realm`;
  const config = {
    'idp-issuer-url': url,
    'idp-certificate-authority-data': btoa(loopbackCertificate().cert),
    'client-id': 'kjob',
    'client-secret': 's&cret',
    'refresh-token': 'r0',
  };
  const user = (fields) => ({ 'auth-provider': { name: 'oidc', config: { ...config, ...fields } } });
  return { ...server, issued, user };
}
