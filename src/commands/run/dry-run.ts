import { resourceRefOf, type Cluster } from '../../cluster/cluster.ts';
import { dryRunCreate } from '../../submit/create.ts';
import { nullIfForbidden } from '../../cluster/errors.ts';
import { needsCreating } from '../../submit/companions.ts';
import { checkQueues } from '../../submit/queue-check.ts';
import { checkNames, checkSameSubmission, nameTaken } from '../../submit/names.ts';
import type { Plan } from '../../manifest/plan.ts';
import { redacted } from '../../manifest/redact.ts';
import { nameOf } from '../../objects/kubernetes.ts';
import type { JobManifest, Manifest } from '../../objects/manifest.ts';
import { toJson } from '../../support/json.ts';
import { toYaml } from '../../yaml/write.ts';
import type { App } from '../app.ts';
import type { RunFlags } from './checks.ts';

export async function dryRun(app: App, cluster: Cluster, plan: Plan, flags: RunFlags): Promise<void> {
  const asPlanned = [...plan.companions, ...plan.jobs.flatMap(({ job, owned }) => [job, ...owned])];
  const objects = (flags['dry-run'] === 'server' ? await dryRunOnServer(app, cluster, plan, flags) : asPlanned).map(
    redacted,
  );
  if (flags.output === 'json') {
    return app.console.write(
      toJson(objects.length === 1 ? objects[0] : { apiVersion: 'v1', kind: 'List', items: objects }, 2),
    );
  }
  for (const [position, object] of objects.entries()) {
    const line = `${object.kind?.toLowerCase()}/${nameOf(object)} would be created (${flags['dry-run']} dry run)\n`;
    void app.console.write(flags.output === 'yaml' ? `${position > 0 ? '---\n' : ''}${toYaml(object)}` : line);
  }
}

async function dryRunOnServer(
  { signal, console }: App,
  cluster: Cluster,
  plan: Plan,
  flags: RunFlags,
): Promise<Manifest[]> {
  for (const notice of await checkQueues(cluster, plan, flags['no-rerun'], signal)) console.say(notice);
  await checkNames(cluster, plan, flags.reattach, signal);
  const objects: Manifest[] = [];
  for (const companion of plan.companions) if (await needsCreating(cluster, companion, signal)) objects.push(companion);
  for (const { job, owned } of plan.jobs) {
    const stored = await dryRunCreate(cluster, job, signal);
    if (!stored && !flags.reattach) throw nameTaken(job, { reattach: false });
    if (!stored) {
      const existing = await cluster.get<JobManifest>(resourceRefOf('jobs', job), signal).catch(nullIfForbidden);
      if (existing) checkSameSubmission(job, existing);
      console.say(`job/${nameOf(job)} exists, and would be followed${flags['replace-failed'] ? ' or replaced' : ''}`);
      continue;
    }
    objects.push({ ...stored, metadata: { ...stored.metadata, managedFields: undefined } });
    for (const object of owned) objects.push((await dryRunCreate(cluster, object, signal)) ?? object);
  }
  return objects;
}
