import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { control } from '../../build/cluster/control.ts';
import { type Addon, isAddon } from './addons.ts';
import { markerRule, untilAllowed } from './authorization.ts';
import type { Cluster } from './cluster.ts';
import { GATES_PATH, GATES_VOLUME } from './gates.ts';
import { type JobParts, mountIfMentioned, shellContainer, shellJob } from './jobs.ts';
import { type KubeconfigParts, loopbackKubeconfig } from './loopback.ts';
import { makeQueue } from './queue.ts';
import { Relay } from './relay.ts';
import type { Skip } from './require-program.ts';
import { type Json, finalCondition, resourcePath } from './resources.ts';
import { type Rule, STREAM_RULE, USUAL_RULES } from './rules.ts';
import type { Run, RunOptions } from './run.ts';
import { Sandbox } from './sandbox.ts';
import { sleep, until } from './until.ts';

const VOLUME_SIZE = { storage: '1Gi' };

/** What streams can travel by. */
export const WIRES = ['SPDY', 'WebSocket'] as const;

/** A number is the minimum minor version of Kubernetes. */
export type Need = 'kueue' | 'audit' | 'scratch' | 'restarts' | Addon | number;

/** A sandbox with a namespace of its own, reached as a least-privilege user through a relay. */
export class Stage extends Sandbox {
  readonly namespace = `kjob-test-${randomBytes(4).toString('hex')}`;
  /** `minor` and `hasKueue` describe the cluster, and `api` calls it as the administrator. */
  readonly cluster: Cluster;
  /** All of the user's connections pass through it, so a test can break them. */
  readonly relay: Relay;
  token = '';
  #auditOffset: number | undefined;
  #allowsStreams = false;

  constructor(cluster: Cluster, skip?: Skip) {
    super(skip);
    this.cluster = cluster;
    this.relay = new Relay(cluster);
    this.#auditOffset = cluster.auditOffset;
  }

  async open(): Promise<this> {
    await this.createGlobal('/api/v1/namespaces', { metadata: { name: this.namespace } });
    await this.create('roles', { metadata: { name: 'user' } });
    await this.create('rolebindings', {
      metadata: { name: 'user' },
      roleRef: { kind: 'Role', name: 'user' },
      subjects: [{ kind: 'Group', name: `system:serviceaccounts:${this.namespace}` }],
    });
    await this.grant(USUAL_RULES);
    await this.exists('serviceaccounts/default');
    this.token = await this.newToken('user');
    await this.relay.open();
    this.onClose(() => this.relay.close());
    this.write('kubeconfig', this.kubeconfig());
    return this;
  }

  /** Skips the test unless the cluster has all of these. The methods that depend on one ask for it themselves. */
  needs(...needs: Need[]): void {
    const { minor, hasKueue, nodes, addons, address } = this.cluster;
    const lacks = {
      kueue: !hasKueue && 'needs Kueue',
      audit: this.#auditOffset === undefined && 'needs the audit log of a cluster from build/cluster',
      scratch: nodes !== 1 && 'needs a cluster of one node, for its hostPath',
      restarts: !address.control && 'restarts components, which is not done to the cluster of KJOB_TEST_KUBECONFIG',
    };
    for (const need of needs) {
      if (typeof need === 'number') {
        if (minor < need) this.skip(`needs Kubernetes 1.${need}`);
      } else if (isAddon(need)) {
        if (!addons.includes(need)) this.skip(`needs add-on ${need}`);
      } else if (lacks[need]) this.skip(lacks[need]);
    }
  }

  // The administrator's calls in this namespace. `what` is a resource or an object, such as `pods` or `jobs/train`.
  path = (what: string): string => resourcePath(this.namespace, what);
  get = (what: string): Promise<Json> => this.cluster.api('GET', this.path(what));
  list = async (what: string): Promise<Json[]> => (await this.get(what)).items;
  create = (what: string, body: object): Promise<Json> => this.cluster.api('POST', this.path(what), body);
  patch = (what: string, body: object): Promise<Json> => this.cluster.api('PATCH', this.path(what), body);
  remove = (what: string, policy = 'Background'): Promise<Json> =>
    this.cluster.api('DELETE', this.path(`${what}?propagationPolicy=${policy}`));
  /** Waits for the object, and returns it. */
  exists = (what: string): Promise<Json> => until(() => this.get(what).catch(() => false));
  /** Waits until the object is deleted. */
  gone = (what: string): Promise<true> =>
    until(() =>
      this.get(what).then(
        () => false,
        (error) => /: 404 /.test(error.message),
      ),
    );
  /** Waits for the Job's end, and returns its final condition. */
  finished = (name = 'job'): Promise<Json> => until(async () => finalCondition(await this.exists(`jobs/${name}`)));

  /** Creates an object outside any namespace, and deletes it when the stage closes. */
  async createGlobal(collection: string, object: Json): Promise<void> {
    await this.cluster.api('POST', collection, object);
    this.onClose(() => this.cluster.api('DELETE', `${collection}/${object.metadata.name}`).catch(() => {}));
  }

  /** Replaces the user's permissions. */
  async grant(rules: Rule[]): Promise<void> {
    const marker = markerRule();
    await this.patch('roles/user', { rules: [...rules, marker] });
    await untilAllowed(this, { groups: [`system:serviceaccounts:${this.namespace}`] }, marker);
  }

  /** Grants exec, attach and port-forward beside the usual rules, and lets the audit check accept them. */
  async allowStreams(...more: Rule[]): Promise<void> {
    this.#allowsStreams = true;
    await this.grant([...USUAL_RULES, STREAM_RULE, ...more]);
  }

  /** Creates ResourceQuota `team`, which is not enforced until its controller has counted the usage. */
  async resourceQuota(hard: Record<string, string>): Promise<void> {
    await this.create('resourcequotas', { metadata: { name: 'team' }, spec: { hard } });
    await until(async () => {
      const { status } = await this.get('resourcequotas/team');
      return Object.keys(hard).every((resource) => status.used?.[resource]);
    });
  }

  /** A token of a new service account with the user's permissions. */
  async newToken(account: string): Promise<string> {
    await this.create('serviceaccounts', { metadata: { name: account } });
    return (await this.create(`serviceaccounts/${account}/token`, { spec: {} })).status.token;
  }

  /** The user's kubeconfig, which goes through the relay, with these parts replaced. */
  kubeconfig({ user = { token: this.token }, cluster, namespace = this.namespace }: KubeconfigParts = {}): object {
    const serverName = this.cluster.server.hostname === '127.0.0.1' ? undefined : 'kubernetes';
    const parts = { user, namespace, cluster: { 'tls-server-name': serverName, ...cluster } };
    return loopbackKubeconfig(this.relay.port, this.relay.authority, parts);
  }

  /** Makes LocalQueue `main`, with quota for one Job of 100m CPU. `spec` replaces fields of its ClusterQueue. */
  async queue(spec: object = {}): Promise<void> {
    this.needs('kueue');
    await makeQueue(this, spec);
  }

  /** Makes a PersistentVolumeClaim, and the volume that it is bound to. */
  async claim(name: string): Promise<void> {
    const accessModes = ['ReadWriteMany'];
    const volumeName = await this.#volume(name, { accessModes });
    const spec = { accessModes, storageClassName: '', volumeName, resources: { requests: VOLUME_SIZE } };
    await this.create('persistentvolumeclaims', { metadata: { name }, spec });
  }

  /** Reserves a volume for a ReadWriteOnce PersistentVolumeClaim of this name, which the user will create. */
  async volumeFor(name: string): Promise<void> {
    await this.#volume(name, { accessModes: ['ReadWriteOnce'], claimRef: { namespace: this.namespace, name } });
  }

  async #volume(claim: string, fields: object): Promise<string> {
    this.needs('scratch');
    const name = `${this.namespace}-${claim}`;
    const hostPath = { path: `/tmp/claims/${name}`, type: 'DirectoryOrCreate' };
    const spec = { storageClassName: '', capacity: VOLUME_SIZE, hostPath, ...fields };
    await this.createGlobal('/api/v1/persistentvolumes', { metadata: { name }, spec });
    return name;
  }

  /** A Job that runs a shell script. If it mentions /scratch, that folder outlives its pods. */
  job(script: string, parts?: JobParts): Json {
    const job = shellJob(script, parts);
    mountIfMentioned(job, GATES_PATH, () => GATES_VOLUME);
    mountIfMentioned(job, '/scratch', () => {
      this.needs('scratch');
      return { hostPath: { path: `/var/lib/scratch/${this.namespace}`, type: 'DirectoryOrCreate' } };
    });
    return job;
  }

  /** A further container for `job`, which runs a shell script. */
  container = shellContainer;

  /** `kjob run -f` on a manifest, with no log prefix and a short --stuck-timeout. */
  follow(manifest: unknown, { flags = [], ...options }: RunOptions & { flags?: string[] } = {}): Run {
    const file = this.write(`manifest-${randomBytes(3).toString('hex')}.yaml`, manifest);
    return this.kjob(['run', '-f', file, '--prefix=never', '--stuck-timeout=8s', ...flags], options);
  }

  /** The audit events of all that the user has asked of the API server. */
  requests(): Promise<Json[]> {
    this.needs('audit');
    return this.cluster.requestsBy(`system:serviceaccount:${this.namespace}:user`, Number(this.#auditOffset));
  }

  /** Kills a component, which comes back after `seconds`. Only for tests in a `*.alone.test.ts` file. */
  async restart(
    component: 'apiserver' | 'kubelet' | 'kueue' | 'etcd',
    seconds = 0,
    whileDown?: () => unknown,
  ): Promise<void> {
    this.needs('restarts');
    await control({ ...this.cluster.address.control }, 'restart', component, String(seconds));
    await Promise.all([whileDown?.(), sleep(seconds)]);
    await until(() => this.cluster.api('GET', '/api/v1/nodes').catch(() => false));
  }

  /** What no command may ever ask for. Checked after every test, where there is an audit log. */
  async checkRequests(): Promise<void> {
    if (this.#auditOffset === undefined) return;
    for (const { verb, objectRef: { resource = '', subresource = '' } = {} } of await this.requests()) {
      if (STREAM_RULE.resources.includes(`${resource}/${subresource}`))
        assert.ok(this.#allowsStreams, `${verb} pods/${subresource} in a test that did not call allowStreams`);
      else assert.doesNotMatch(`${verb} ${resource}/${subresource}`, /^create pods\/| jobs\/status$/);
    }
  }
}
