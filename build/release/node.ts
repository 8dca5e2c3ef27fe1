import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import lock from '../../package-lock.json' with { type: 'json' };
import { sha256 } from '../files.ts';
import { run } from '../programs.ts';
import type { Platform } from './platforms.ts';

/** Where to get each platform's Node binary, in the version that runs this script. */
export type NodeSource = { description: string; fetch(platform: Platform, folder: string): Promise<string> };

const VERSION = process.versions.node;

/** The official downloads at `site` if it is reachable, or else the copies on npm. */
export async function findNodeSource(site: string): Promise<NodeSource> {
  if (site === 'npm') return NPM_COPIES;
  const base = `${site.replace(/\/$/, '')}/v${VERSION}`;
  const checksums = await download(`${base}/SHASUMS256.txt`, AbortSignal.timeout(15_000)).catch(() => undefined);
  if (!checksums) return { ...NPM_COPIES, description: `${NPM_COPIES.description}, since ${site} did not answer` };
  return {
    description: `Node ${VERSION} from ${site}, checked against its SHASUMS256.txt`,
    fetch: (platform, folder) => downloadOfficial(base, checksums.toString(), platform, folder),
  };
}

const NPM_COPIES: NodeSource = {
  description: `Node ${VERSION} from a third party's copies on npm, checked against package-lock.json`,
  async fetch({ npmPackage, os }, folder) {
    const { stdout } = await run('npm', ['pack', '--json', `${npmPackage}@${VERSION}`], {
      cwd: folder,
      maxBuffer: Infinity,
    });
    const [{ filename, integrity }] = JSON.parse(stdout);
    const locked = (lock.packages as Record<string, { integrity?: string }>)[`node_modules/${npmPackage}`];
    if (integrity !== locked?.integrity)
      throw new Error(`${npmPackage}@${VERSION} does not match its integrity hash in package-lock.json.`);
    return extract(folder, filename, os === 'windows' ? 'package/bin/node.exe' : 'package/bin/node');
  },
};

async function downloadOfficial(
  base: string,
  checksums: string,
  { os, arch }: Platform,
  folder: string,
): Promise<string> {
  const release = `node-v${VERSION}-${os}-${arch}`;
  const file = os === 'windows' ? `win-${arch}/node.exe` : `${release}.tar.gz`;
  const bytes = await download(`${base}/${file}`);
  if (!checksums.split('\n').includes(`${sha256(bytes)}  ${file}`))
    throw new Error(`${base}/${file} does not match its checksum in SHASUMS256.txt.`);
  await writeFile(join(folder, 'download'), bytes);
  return os === 'windows' ? join(folder, 'download') : extract(folder, 'download', `${release}/bin/node`);
}

async function download(url: string, signal?: AbortSignal): Promise<Buffer> {
  const reply = await fetch(url, { signal });
  if (!reply.ok) throw new Error(`${url} returned HTTP ${reply.status}.`);
  return Buffer.from(await reply.arrayBuffer());
}

async function extract(folder: string, archive: string, member: string): Promise<string> {
  await run('tar', ['-xzf', archive, member], { cwd: folder });
  return join(folder, member);
}
