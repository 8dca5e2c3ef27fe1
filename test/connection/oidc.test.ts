import { statSync } from 'node:fs';
import { expect } from 'vitest';
import { onIgnoredError } from '../../src/support/debug.ts';
import { explain } from '../../src/support/errors.ts';
import { test } from '../support/fixtures.ts';
import { connectFrom, writeKubeconfig } from './connecting.ts';
import { idToken, oidcIssuer } from './oidc-issuer.ts';
import { webServer } from './servers.ts';

async function start(sandbox, config, issuerOptions) {
  const issuer = await oidcIssuer(sandbox, issuerOptions);
  const refused = new Set();
  const server = await webServer(sandbox, ({ headers }, response) => {
    const token = headers.authorization.replace('Bearer ', '');
    response.writeHead(refused.has(token) ? 401 : 200).end(token);
  });
  const write = (fields) => writeKubeconfig(sandbox, server.port, { user: issuer.user(fields) });
  write(config);
  return { issuer, refused, write, ...(await connectFrom(sandbox)) };
}

test('a valid id-token is used without asking the issuer', async ({ sandbox }) => {
  const token = idToken('first', 3600);
  const { text, issuer } = await start(sandbox, { 'id-token': token });
  expect([await text(), issuer.requests]).toEqual([token, []]);
});

test.for(['header', 'form'])(
  'tokens are refreshed once and saved, with the secret in the %s',
  async (secretIn, { sandbox }) => {
    const { text, issuer, warnings } = await start(sandbox, { 'id-token': idToken('old', -1) }, { secretIn });
    const { mode } = statSync(sandbox.env.KUBECONFIG);
    expect(await Promise.all([text(), text()])).toEqual([issuer.issued[0], issuer.issued[0]]);
    const view = await sandbox.start('kubectl', ['config', 'view', '--raw', '-ojson']).expect({ code: 0 });
    expect(JSON.parse(view.stdout).users[0].user['auth-provider'].config).toMatchObject({
      'id-token': issuer.issued[0],
      'refresh-token': 'r1',
      'client-secret': 's&cret',
    });
    expect([statSync(sandbox.env.KUBECONFIG).mode, warnings]).toEqual([mode, []]);
  },
);

test('after a 401, tokens that kubectl has saved come before a refresh', async ({ sandbox }) => {
  const [first, second] = [idToken('first', 3600), idToken('second', 3600)];
  const { text, issuer, refused, write } = await start(sandbox, { 'id-token': first });
  await text();
  write({ 'id-token': second });
  refused.add(first);
  expect(await text()).toBe(second);
  refused.add(second);
  expect(await text()).toBe(issuer.issued[0]);
});

test('an unreadable id-token is refreshed, and reported under -v without its value', async ({ sandbox }) => {
  const ignored = [];
  sandbox.onClose(onIgnoredError((message) => ignored.push(message)));
  const { text, issuer } = await start(sandbox, { 'id-token': `e30.${btoa('SECRET')}.signature` });
  expect(await text()).toBe(issuer.issued[0]);
  expect(ignored).toEqual(['could not read the expiry of the id-token: it is not a JWT']);
});

test('tokens that cannot be saved are still used, with a warning', async ({ sandbox }) => {
  sandbox.write('kubeconfig.lock', '');
  const { text, issuer, refused, warnings } = await start(sandbox, {});
  refused.add(await text());
  expect(await text()).toBe(issuer.issued[1]);
  expect(warnings[0]).toContain('could not be saved');
});

test.for([
  [{ 'refresh-token': 'spent' }, 'gave no new id-token (invalid_grant). Sign in again'],
  [{ 'refresh-token': '' }, 'has expired, and the kubeconfig has no refresh-token'],
  [{ 'idp-certificate-authority-data': '' }, 'does not verify'],
])('%j is an error', async ([config, message], { sandbox }) => {
  const { text } = await start(sandbox, config);
  expect(await text().catch(explain)).toContain(message);
});
