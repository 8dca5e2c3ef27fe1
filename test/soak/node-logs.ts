import { closeSync, fstatSync, openSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

const SCAN_MS = 200;

/** What the runtime wrote for one pod. `files` is above 1 where the log was rotated. */
export type NodeLog = { lines: string[]; files: number };

/**
 * The containers' log files on the node, which are the truth that kjob's output is checked against. Each file is held
 * open from when it appears, so that it can still be read after the kubelet has compressed or deleted it.
 */
export class NodeLogs {
  readonly #root: string;
  /** By the pod's folder, then by inode, oldest first. */
  readonly #files = new Map<string, Map<number, number>>();
  readonly #taken = new Set<string>();
  readonly #timer = setInterval(() => this.#scan(), SCAN_MS);

  constructor(root: string) {
    this.#root = root;
  }

  /** The logs of a Job's pods, by pod name. They can be taken once. */
  take(namespace: string, job: string): Map<string, NodeLog> {
    this.#scan();
    const logs = new Map<string, NodeLog>();
    for (const [folder, files] of this.#files) {
      const [podNamespace, pod = ''] = folder.split('_');
      if (podNamespace !== namespace || !pod.startsWith(`${job}-`)) continue;
      const entries = [...files.values()].map((file) => readFileSync(file, 'latin1')).join('');
      logs.set(pod, { lines: linesOf(entries), files: files.size });
      files.forEach((file) => closeSync(file));
      this.#files.delete(folder);
      this.#taken.add(folder);
    }
    return logs;
  }

  close(): void {
    clearInterval(this.#timer);
  }

  #scan(): void {
    for (const folder of readdirSync(this.#root).filter((name) => !this.#taken.has(name))) {
      try {
        this.#openNewFiles(folder);
      } catch (error) {
        // The kubelet renames and removes files at any time. The next scan finds a renamed one.
        if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
      }
    }
  }

  #openNewFiles(folder: string): void {
    const container = join(this.#root, folder, 'main');
    const names = readdirSync(container).sort();
    const rotated = names.filter((name) => /^0\.log\.[\d-]+$/.test(name));
    const files = this.#files.get(folder) ?? new Map<number, number>();
    this.#files.set(folder, files);
    for (const path of [...rotated, '0.log'].map((name) => join(container, name))) {
      if (files.has(statSync(path).ino)) continue;
      const file = openSync(path, 'r');
      files.set(fstatSync(file).ino, file);
    }
  }
}

/** An entry is `TIME STREAM TAG TEXT`. Tag `P` marks a piece of a line, and `F` its last piece. */
export function linesOf(entries: string): string[] {
  const text = entries.replace(/^\S+ \S+ (?:P (.*)\n|F )/gm, '$1');
  return text === '' ? [] : text.replace(/\n$/, '').split('\n');
}
