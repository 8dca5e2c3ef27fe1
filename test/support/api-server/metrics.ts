import type { Json } from '../resources.ts';
import type { ApiServer } from './api-server.ts';
import { ok } from './request.ts';
import { filterOf } from './selectors.ts';

/** The pattern of a request for pod metrics. The server answers it with 404, unless `serveMetrics` was called. */
export const METRICS = 'list pods.metrics.k8s.io';

/** Answers as metrics-server does. A pod is left out if `usageOf` gives nothing for its containers. */
export function serveMetrics(
  server: ApiServer,
  usageOf: (pod: string, container: string) => { cpu: string; memory: string } | undefined,
): void {
  server.intercept(METRICS, ({ namespace, query }) => {
    const running = server
      .store('pods')
      .all()
      .filter(filterOf(namespace, query))
      .filter(({ status }) => status.phase === 'Running');
    const items = running.map(({ metadata: { name, namespace, labels }, spec }) => ({
      metadata: { name, namespace, labels },
      containers: [...(spec.initContainers ?? []), ...spec.containers]
        .map((container: Json) => ({ name: container.name, usage: usageOf(name, container.name) }))
        .filter(({ usage }) => usage),
    }));
    return ok({ kind: 'PodMetricsList', metadata: {}, items: items.filter(({ containers }) => containers.length > 0) });
  });
}
