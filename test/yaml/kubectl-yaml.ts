import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A manifest that ends in `body`, whose keys are at the top level. */
export const manifest = (index, body) => `apiVersion: x/v1\nkind: X\nmetadata: {name: n${index}}\n${body}`;

/** A manifest's own fields, without those that `manifest` put before them. */
export const ownFields = ({ apiVersion, kind, metadata, ...rest }) => JSON.parse(JSON.stringify(rest));

/** The own fields that kubectl reads from each body, or undefined where it refuses. */
export function readByKubectl(bodies) {
  const dir = mkdtempSync(join(tmpdir(), 'kjob-yaml-'));
  bodies.forEach((body, index) => writeFileSync(join(dir, `${index}.yaml`), manifest(index, body)));
  const { stdout, error } = spawnSync('kubectl', ['label', '--local', '-o', 'json', '-f', dir, 'k=v'], {
    env: { PATH: process.env.PATH, HOME: dir, KUBECONFIG: join(dir, 'none') },
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
  });
  rmSync(dir, { recursive: true });
  if (error) throw error;
  const objects = JSON.parse(`[${stdout.replaceAll('\n}\n{', '\n},{')}]`);
  const byName = new Map(objects.map((object) => [object.metadata.name, ownFields(object)]));
  return bodies.map((_, index) => byName.get(`n${index}`));
}
