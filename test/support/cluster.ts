import { execFileSync } from 'node:child_process';
import { createReadStream, existsSync, statSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import https from 'node:https';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { type Addon, addonsOf } from './addons.ts';
import { TEST_PATH } from './require-program.ts';
import { type Json, KUEUE } from './resources.ts';

/** Where a cluster is. `control` holds the settings of build/cluster/cluster, if this run may restart it. */
export type ClusterAddress = { kubeconfig: string; control?: Record<string, string> };

/** A test cluster, seen by its administrator. The kubeconfig must hold a client certificate or a token. */
export class Cluster {
  readonly address: ClusterAddress;
  readonly server: URL;
  readonly authority: string;
  minor = 0;
  hasKueue = false;
  nodes = 0;
  addons: Addon[] = [];
  #agent: https.Agent;
  #token: string | undefined;
  #auditLog: string;

  static async connect(address: ClusterAddress): Promise<Cluster> {
    const cluster = new Cluster(address);
    cluster.minor = parseInt((await cluster.api('GET', '/version')).minor, 10);
    cluster.hasKueue = await cluster.api('GET', KUEUE).then(Boolean, () => false);
    const { items: nodes } = await cluster.api('GET', '/api/v1/nodes');
    cluster.nodes = nodes.length;
    cluster.addons = addonsOf((await cluster.api('GET', '/apis')).groups, nodes);
    return cluster;
  }

  private constructor(address: ClusterAddress) {
    const view = ['config', 'view', '--raw', '--flatten', '--minify', '-o=json', `--kubeconfig=${address.kubeconfig}`];
    const env = { ...process.env, PATH: TEST_PATH };
    const { clusters, users } = JSON.parse(execFileSync('kubectl', view, { env, encoding: 'utf8' }));
    const [{ cluster }, { user }] = [clusters[0], users[0]];
    const [cert, key] = [user['client-certificate-data'], user['client-key-data']].map((data) => data && atob(data));
    this.address = address;
    this.server = new URL(cluster.server);
    this.authority = atob(cluster['certificate-authority-data']);
    this.#agent = new https.Agent({ ca: this.authority, cert, key, keepAlive: true, timeout: 5000 });
    this.#token = user.token;
    this.#auditLog = join(dirname(address.kubeconfig), 'logs', 'audit.jsonl');
  }

  /** Resolves to the parsed reply, and rejects unless it is a success. A PATCH is a merge patch. */
  async api(method: string, path: string, body?: object): Promise<Json> {
    return JSON.parse(await text(await this.stream(method, path, body)));
  }

  async stream(method: string, path: string, body?: object): Promise<IncomingMessage> {
    const headers = {
      'content-type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json',
      ...(this.#token && { authorization: `Bearer ${this.#token}` }),
    };
    const reply = await new Promise<IncomingMessage>((resolve, reject) => {
      const request = https.request(new URL(path, this.server), { method, headers, agent: this.#agent }, resolve);
      request.on('error', reject).end(body && JSON.stringify(body));
    });
    if (Number(reply.statusCode) < 300) return reply;
    throw new Error(`${method} ${path}: ${reply.statusCode} ${(await text(reply)).slice(0, 400)}`);
  }

  /** Where the audit log ends now. Only a cluster of build/cluster has one, beside its kubeconfig. */
  get auditOffset(): number | undefined {
    return existsSync(this.#auditLog) ? statSync(this.#auditLog).size : undefined;
  }

  /** The audit events of one user's requests. */
  async requestsBy(username: string, offset: number): Promise<Json[]> {
    const start = offset <= Number(this.auditOffset) ? offset : 0; // The server rotates the file at 100 MB.
    const lines = (await text(createReadStream(this.#auditLog, { start }))).split('\n').slice(0, -1);
    return lines.filter((line) => line.includes(`"username":"${username}"`)).map((line) => JSON.parse(line));
  }
}

/** The administrator's calls in one namespace, as a `Stage` offers them. */
export type NamespaceAdmin = {
  cluster: Cluster;
  namespace: string;
  path(what: string): string;
  get(what: string): Promise<Json>;
  list(what: string): Promise<Json[]>;
  create(what: string, body: object): Promise<Json>;
  patch(what: string, body: object): Promise<Json>;
  createGlobal(collection: string, object: Json): Promise<void>;
};
