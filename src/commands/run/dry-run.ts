import { resourceRefOf, type Cluster } from '../../cluster/cluster.ts';
import { dryRunCreate, unlessForbidden } from '../../submit/create.ts';
import { checkQueues, isAbsent } from '../../submit/preflight.ts';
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
  const objects = (flags['dry-run'] === 'server' ? await asServerHasThem(app, cluster, plan, flags) : asPlanned).map(
    redacted,
  );
  if (flags.output === 'json') {
    return app.console.write(
      toJson(objects.length === 1 ? objects[0] : { apiVersion: 'v1', kind: 'List', items: objects }, 2),
    );
  }
  for (const [place, object] of objects.entries()) {
    const line = `${object.kind?.toLowerCase()}/${nameOf(object)} would be created (${flags['dry-run']} dry run)\n`;
    void app.console.write(flags.output === 'yaml' ? `${place > 0 ? '---\n' : ''}${toYaml(object)}` : line);
  }
}

async function asServerHasThem(
  { signal, console }: App,
  cluster: Cluster,
  plan: Plan,
  flags: RunFlags,
): Promise<Manifest[]> {
  for (const notice of await checkQueues(cluster, plan, flags['no-rerun'], signal)) console.say(notice);
  await checkNames(cluster, plan, flags.reattach, signal);
  const objects: Manifest[] = [];
  for (const companion of plan.companions) if (await isAbsent(cluster, companion, signal)) objects.push(companion);
  for (const { job, owned } of plan.jobs) {
    const answer = await dryRunCreate(cluster, job, signal);
    if (!answer && !flags.reattach) throw nameTaken(job, flags);
    if (!answer) {
      const existing = await cluster.get<JobManifest>(resourceRefOf('jobs', job), signal).catch(unlessForbidden);
      if (existing) checkSameSubmission(job, existing);
      console.say(`job/${nameOf(job)} exists, and would be followed${flags['replace-failed'] ? ' or replaced' : ''}`);
      continue;
    }
    objects.push({ ...answer, metadata: { ...answer.metadata, managedFields: undefined } });
    for (const object of owned) objects.push((await dryRunCreate(cluster, object, signal)) ?? object);
  }
  return objects;
}
