import { UserError } from '../../support/errors.ts';
import type { ConnectOptions } from '../connect.ts';
import { endpointOf } from '../http/endpoint.ts';
import { HttpTransport } from '../http/http-transport.ts';
import { readPemSource } from '../kubeconfig/entries.ts';
import type { Fields } from '../kubeconfig/fields.ts';
import { NetworkError } from '../transport.ts';
import { CredentialCache } from './cache.ts';
import { basic } from './header-values.ts';

export type Tokens = { 'id-token': string | undefined; 'refresh-token': string | undefined };

type Answer = { status: number; text: (field: string) => string | undefined };
type Post = { form: Record<string, string>; authorization?: string };

const LIMIT_MS = 30_000;
const MAX_REPLY_BYTES = 2 ** 20;
const SIGN_IN = { nextStep: 'Sign in again to get a new kubeconfig.' };

/** Trades a refresh token for new tokens at the issuer that `config` names. */
export async function refreshTokens(
  config: Fields,
  refreshToken: string | undefined,
  options: ConnectOptions,
  signal: AbortSignal,
): Promise<Tokens> {
  const [issuer, id, secret] = ['idp-issuer-url', 'client-id', 'client-secret'].map((key) => config.text(key));
  if (!refreshToken || !issuer || !id) {
    const missing = !refreshToken ? 'refresh-token' : !issuer ? 'idp-issuer-url' : 'client-id';
    throw new UserError(`the OIDC id-token has expired, and the kubeconfig has no ${missing}`, SIGN_IN);
  }
  const ask = (url: string, post?: Post): Promise<Answer> => askIssuer(url, post, config, options, signal);
  const discovery = await ask(`${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`);
  const tokenUrl = discovery.text('token_endpoint');
  if (!tokenUrl || (issuer.startsWith('https:') && !tokenUrl.startsWith('https:'))) {
    throw new UserError(`the OIDC issuer ${issuer} names no usable token endpoint (HTTP ${discovery.status})`, {
      nextStep: 'Check idp-issuer-url.',
    });
  }

  // Issuers take the client's secret either in the header or in the form, and only trying tells which.
  const form = { grant_type: 'refresh_token', refresh_token: refreshToken };
  const authorization = basic(encodeURIComponent(id), encodeURIComponent(secret ?? ''));
  let answer = await ask(tokenUrl, { form, authorization });
  if (answer.status !== 200) {
    answer = await ask(tokenUrl, { form: { ...form, client_id: id, ...(secret && { client_secret: secret }) } });
  }
  const idToken = answer.text('id_token');
  if (idToken) return { 'id-token': idToken, 'refresh-token': answer.text('refresh_token') ?? refreshToken };
  const why = answer.text('error') ?? `HTTP ${answer.status}`;
  throw new UserError(`the OIDC issuer ${issuer} gave no new id-token (${why})`, SIGN_IN);
}

async function askIssuer(
  url: string,
  post: Post | undefined,
  config: Fields,
  { host, warn, userAgent, trace }: ConnectOptions,
  closing: AbortSignal,
): Promise<Answer> {
  const authority = readPemSource(config, 'idp-certificate-authority');
  const endpoint = endpointOf({ server: url, authority, disableCompression: true }, host.env, warn);
  const transport = new HttpTransport({
    endpoint: { ...endpoint, address: endpoint.url.origin, basePath: '' },
    credentials: new CredentialCache(() => Promise.resolve({ authorization: post?.authorization })),
    headers: { 'user-agent': userAgent, accept: 'application/json' },
    trace,
  });
  const timer = setTimeout(() => transport.close(), LIMIT_MS);
  try {
    const { status, body } = await transport.send({
      method: post ? 'POST' : 'GET',
      path: endpoint.url.pathname + endpoint.url.search,
      headers: post && { 'content-type': 'application/x-www-form-urlencoded' },
      body: post && Buffer.from(new URLSearchParams(post.form).toString()),
      lane: 'control',
      answerWithinMs: LIMIT_MS,
      signal: closing,
    });
    if (status >= 500) throw new NetworkError(`HTTP ${status}`, { mayHaveArrived: false });
    const json = await readJson(body);
    return { status, text: (field) => (typeof json[field] === 'string' && json[field]) || undefined };
  } catch (error) {
    if (!(error instanceof NetworkError)) throw error;
    // Whatever reached the issuer, nothing has reached the API server.
    throw new NetworkError(`the OIDC issuer ${endpoint.url.host}: ${error.message}`, { mayHaveArrived: false });
  } finally {
    clearTimeout(timer);
    transport.close();
  }
}

async function readJson(body: AsyncIterable<Buffer>): Promise<Record<string, unknown>> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of body) {
    chunks.push(chunk);
    if ((length += chunk.length) > MAX_REPLY_BYTES) break;
  }
  try {
    return { ...(JSON.parse(Buffer.concat(chunks).toString()) as object) };
  } catch {
    return {};
  }
}
