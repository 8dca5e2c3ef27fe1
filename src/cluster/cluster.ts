import type { ApiRequest, Client } from '../connection/client.ts';
import { nameOf, namespaceOf, uidOf, type KubeObject } from '../objects/kubernetes.ts';
import type { Manifest } from '../objects/manifest.ts';
import { trim, type Resources } from '../objects/trim.ts';
import type { Clock } from '../support/clock.ts';
import { ApiError, hasCode, explainApiError, rethrowExplained } from './errors.ts';

const PAGE_SIZE = 1000;
const KUEUE_GROUP = 'kueue.x-k8s.io';
const KUEUE_VERSIONS = ['v1beta2', 'v1beta1'];
const GROUP_PATHS: Record<string, string> = { jobs: '/apis/batch/v1', cronjobs: '/apis/batch/v1' };
const KUEUE_RESOURCES = ['workloads', 'localqueues', 'clusterqueues'];

export type ResourceRef = { resource: string; namespace: string | undefined; name?: string };
export type Selectors = { labelSelector?: string; fieldSelector?: string };
export type ListResult<T> = { items: T[]; resourceVersion: string };

/** `persist` for what kjob cannot do without, `briefly` for what it can, `once` where the caller tries again. */
export type Retry = 'persistently' | 'briefly' | 'never';

export const resourceOf = (kind: string): string => `${kind.toLowerCase()}s`;
export const resourceRefOf = <Resource extends string>(
  resource: Resource,
  object: KubeObject,
): ResourceRef & { resource: Resource } => ({
  resource,
  namespace: namespaceOf(object),
  name: nameOf(object),
});

/** The API's calls by resource. Reads reject with an `ApiError`, which `refusal` puts into words. */
export class Cluster {
  readonly client: Client;
  readonly clock: Clock;
  /** Whether this command watches Jobs, so that its logs must not share a connection with the watches. */
  readonly isFollowing: boolean;
  readonly #discovered = new Map<string, Promise<unknown>>();

  constructor(client: Client, { isFollowing = false } = {}) {
    this.client = client;
    this.clock = client.clock;
    this.isFollowing = isFollowing;
  }

  now(): number {
    return this.client.now();
  }

  /** The whole object, or undefined where there is none. */
  async get<T>(place: ResourceRef, signal: AbortSignal, retry: Retry = 'persistently'): Promise<T | undefined> {
    try {
      return await this.#try(retry, signal, async () =>
        this.client.json<T>(await this.requestFor(place, 'get', signal)),
      );
    } catch (error) {
      if (hasCode(error, 404) && error.reason !== undefined) return undefined;
      throw error;
    }
  }

  /** The fields that kjob reads of it. */
  async read<Kind extends keyof Resources>(
    place: ResourceRef & { resource: Kind },
    signal: AbortSignal,
    retry?: Retry,
  ): Promise<Resources[Kind] | undefined> {
    const raw = await this.get(place, signal, retry);
    return raw === undefined ? undefined : trim(place.resource, raw);
  }

  list<Kind extends keyof Resources>(
    place: ResourceRef & Selectors & { resource: Kind },
    signal: AbortSignal,
    retry: Retry = 'persistently',
  ): Promise<ListResult<Resources[Kind]>> {
    return this.listAs((raw) => trim(place.resource, raw), place, signal, retry);
  }

  listAs<T>(
    convert: (raw: unknown) => T,
    place: ResourceRef & Selectors,
    signal: AbortSignal,
    retry: Retry,
  ): Promise<ListResult<T>> {
    type Page = { items?: unknown[]; metadata?: { continue?: string; resourceVersion?: string } };
    const { labelSelector, fieldSelector } = place;
    return this.#try(retry, signal, async () => {
      const call = await this.requestFor(place, 'list', signal);
      const items: T[] = [];
      for (let next: string | undefined; ;) {
        const query = { labelSelector, fieldSelector, limit: PAGE_SIZE, continue: next };
        const page = await this.client.json<Page>({ ...call, query }).catch((error: unknown) => {
          // The token for the next page has expired, so the list must begin again.
          throw hasCode(error, 410) ? error.asTransient() : error;
        });
        for (const raw of page.items ?? []) items.push(convert(raw));
        next = page.metadata?.continue;
        if (!next) return { items, resourceVersion: page.metadata?.resourceVersion ?? '' };
      }
    });
  }

  /** One try, since only the caller knows how to tell whether a lost one took effect. */
  async create<T extends Manifest>(object: T, signal: AbortSignal, { dryRun = false } = {}): Promise<T> {
    const place = { resource: resourceOf(object.kind ?? ''), namespace: namespaceOf(object) };
    const query = { fieldValidation: 'Strict', fieldManager: 'kubectl-kjob', dryRun: dryRun ? 'All' : undefined };
    return this.client.json<T>({
      ...(await this.requestFor(place, 'create', signal)),
      method: 'POST',
      query,
      body: object,
    });
  }

  /** Deletes this very object, never a later one of its name, and takes its dependents along. */
  async delete(
    resource: string,
    object: KubeObject,
    signal: AbortSignal,
    { foreground = false, dryRun = false } = {},
  ): Promise<void> {
    const place = resourceRefOf(resource, object);
    const propagationPolicy = foreground ? 'Foreground' : 'Background';
    const body = { preconditions: { uid: uidOf(object) }, propagationPolicy, dryRun: dryRun ? ['All'] : undefined };
    await this.#write(place, { method: 'DELETE', body }, signal).catch((error: unknown) => {
      if (!hasCode(error, 404, 409)) throw explainApiError(error, { ...place, verb: 'delete' });
    });
  }

  /** The uid in the patch makes the server refuse it for a later object of the same name. */
  async patchSpec(resource: string, object: KubeObject, spec: object, signal: AbortSignal): Promise<void> {
    const place = resourceRefOf(resource, object);
    const body = { metadata: { uid: uidOf(object) }, spec };
    await this.#write(place, { method: 'PATCH', body }, signal).catch(rethrowExplained({ ...place, verb: 'patch' }));
  }

  /** The newest version that both kjob and the cluster have of a Kueue API; undefined where there is none. */
  kueueVersion(signal: AbortSignal, group = KUEUE_GROUP): Promise<string | undefined> {
    return this.#once(group, async () => {
      try {
        const { versions } = await this.client.json<{ versions?: { version?: string }[] }>({
          path: `/apis/${group}`,
          signal,
        });
        return KUEUE_VERSIONS.find((wanted) => versions?.some(({ version }) => version === wanted));
      } catch (error) {
        if (hasCode(error, 404) && !error.isTransient) return undefined;
        if (hasCode(error, 403) && !error.isTransient) return KUEUE_VERSIONS[0];
        throw error;
      }
    });
  }

  serverVersion(signal: AbortSignal): Promise<{ gitVersion?: string; minor?: string }> {
    return this.#once('version', () =>
      this.#try('persistently', signal, () => this.client.json({ path: '/version', signal })),
    );
  }

  async serverMinor(signal: AbortSignal): Promise<number | undefined> {
    // Managed clusters say "30+".
    return Number.parseInt((await this.serverVersion(signal)).minor ?? '', 10) || undefined;
  }

  async requestFor({ resource, namespace, name }: ResourceRef, verb: string, signal: AbortSignal): Promise<ApiRequest> {
    const scope = namespace === undefined ? '' : `/namespaces/${segment(namespace)}`;
    const collection = `${await this.#groupPath(resource, signal)}${scope}/${resource}`;
    return {
      path: name === undefined ? collection : `${collection}/${segment(name)}`,
      permissionKey: `${verb} ${collection}`,
      signal,
    };
  }

  async #groupPath(resource: string, signal: AbortSignal): Promise<string> {
    if (!KUEUE_RESOURCES.includes(resource)) return GROUP_PATHS[resource] ?? '/api/v1';
    const version = await this.kueueVersion(signal);
    if (version === undefined) throw new ApiError(404, { reason: 'NotFound', message: 'Kueue is not installed' });
    return `/apis/${KUEUE_GROUP}/${version}`;
  }

  #write(place: ResourceRef, change: Pick<ApiRequest, 'method' | 'body'>, signal: AbortSignal): Promise<unknown> {
    return this.#try('persistently', signal, async () =>
      this.client.json({ ...(await this.requestFor(place, 'write', signal)), ...change }),
    );
  }

  #try<T>(retry: Retry, signal: AbortSignal, attempt: () => Promise<T>): Promise<T> {
    if (retry === 'never') return attempt();
    return retry === 'briefly' ? this.client.retryBriefly(attempt, signal) : this.client.retry(attempt, signal);
  }

  /** Remembers an answer, but no failure, and no absence: a server that has just started knows no custom resources. */
  #once<T>(key: string, ask: () => Promise<T>): Promise<T> {
    const answer = (this.#discovered.get(key) as Promise<T> | undefined) ?? ask();
    this.#discovered.set(key, answer);
    const forget = (): boolean => this.#discovered.delete(key);
    answer.then((value) => value ?? forget(), forget);
    return answer;
  }
}

/** A proxy would resolve `.` and `..`, even encoded, to another path. No object has such a name. */
export function segment(name: string): string {
  return /^\.{0,2}$/.test(name) ? '-' : encodeURIComponent(name);
}
