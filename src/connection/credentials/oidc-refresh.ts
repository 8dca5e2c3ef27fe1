import { noteIgnored } from '../../support/debug.ts';
import { UserError } from '../../support/errors.ts';
import type { ConnectOptions } from '../connect-options.ts';
import { endpointOf } from '../http/endpoint.ts';
import { HttpTransport } from '../http/http-transport.ts';
import { readPemSource } from '../kubeconfig/entries.ts';
import type { ConfigFields } from '../kubeconfig/fields.ts';
import { NetworkError } from '../transport.ts';
import { CredentialCache } from './cache.ts';
import { basic } from './header-values.ts';

export type OidcTokens = { 'id-token': string | undefined; 'refresh-token': string | undefined };

type IssuerResponse = { status: number; text: (field: string) => string | undefined };
type FormPost = { form: Record<string, string>; authorization?: string };

const TIMEOUT_MS = 30_000;
const MAX_RESPONSE_BYTES = 2 ** 20;
const SIGN_IN = { nextStep: 'Sign in again to get a new kubeconfig.' };

/** Exchanges a refresh token for new tokens at the issuer that `config` names. */
export async function refreshTokens(
  config: ConfigFields,
  refreshToken: string | undefined,
  options: ConnectOptions,
  signal: AbortSignal,
): Promise<OidcTokens> {
  const [issuer, clientId, secret] = ['idp-issuer-url', 'client-id', 'client-secret'].map((key) => config.text(key));
  if (!refreshToken || !issuer || !clientId) {
    const missing = !refreshToken ? 'refresh-token' : !issuer ? 'idp-issuer-url' : 'client-id';
    throw new UserError(`the OIDC id-token has expired, and the kubeconfig has no ${missing}`, SIGN_IN);
  }
  const send = (url: string, post?: FormPost): Promise<IssuerResponse> =>
    sendToIssuer(url, post, config, options, signal);
  const discovery = await send(`${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`);
  const tokenUrl = discovery.text('token_endpoint');
  if (!tokenUrl || (issuer.startsWith('https:') && !tokenUrl.startsWith('https:'))) {
    throw new UserError(`the OIDC issuer ${issuer} names no usable token endpoint (HTTP ${discovery.status})`, {
      nextStep: 'Check idp-issuer-url.',
    });
  }

  // An issuer takes the client secret either in the header or in the form, so try both.
  const form = { grant_type: 'refresh_token', refresh_token: refreshToken };
  const authorization = basic(encodeURIComponent(clientId), encodeURIComponent(secret ?? ''));
  let response = await send(tokenUrl, { form, authorization });
  if (response.status !== 200) {
    response = await send(tokenUrl, {
      form: { ...form, client_id: clientId, ...(secret && { client_secret: secret }) },
    });
  }
  const idToken = response.text('id_token');
  if (idToken) return { 'id-token': idToken, 'refresh-token': response.text('refresh_token') ?? refreshToken };
  const reason = response.text('error') ?? `HTTP ${response.status}`;
  throw new UserError(`the OIDC issuer ${issuer} gave no new id-token (${reason})`, SIGN_IN);
}

async function sendToIssuer(
  url: string,
  post: FormPost | undefined,
  config: ConfigFields,
  { host, warn, userAgent, trace }: ConnectOptions,
  signal: AbortSignal,
): Promise<IssuerResponse> {
  const authority = readPemSource(config, 'idp-certificate-authority');
  const endpoint = endpointOf({ server: url, authority, disableCompression: true }, host.env, warn);
  const transport = new HttpTransport({
    endpoint: { ...endpoint, address: endpoint.url.origin, basePath: '' },
    credentials: new CredentialCache(() => Promise.resolve({ authorization: post?.authorization }), host.clock),
    headers: { 'user-agent': userAgent, accept: 'application/json' },
    trace,
  });
  const timer = setTimeout(() => transport.close(), TIMEOUT_MS);
  try {
    const { status, body } = await transport.send({
      method: post ? 'POST' : 'GET',
      path: endpoint.url.pathname + endpoint.url.search,
      headers: post && { 'content-type': 'application/x-www-form-urlencoded' },
      body: post && Buffer.from(new URLSearchParams(post.form).toString()),
      lane: 'control',
      responseTimeoutMs: TIMEOUT_MS,
      signal: signal,
    });
    if (status >= 500) throw new NetworkError(`HTTP ${status}`, { mayHaveArrived: false });
    const json = await readJson(body);
    return { status, text: (field) => (typeof json[field] === 'string' && json[field]) || undefined };
  } catch (error) {
    if (!(error instanceof NetworkError)) throw error;
    // `mayHaveArrived` is about the API server, which has not been contacted yet.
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
    if ((length += chunk.length) > MAX_RESPONSE_BYTES) break;
  }
  try {
    return { ...(JSON.parse(Buffer.concat(chunks).toString()) as object) };
  } catch {
    // The parser's message can quote a token.
    noteIgnored("read the OIDC issuer's response", 'it is not JSON');
    return {};
  }
}
