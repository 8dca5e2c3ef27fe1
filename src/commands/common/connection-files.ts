import type { ConnectionFlags } from '../../connection/flags.ts';
import { kubeconfigPaths } from '../../connection/kubeconfig/load.ts';
import type { Host } from '../../support/host.ts';
import type { NamedFile } from './output-file.ts';

const FILE_FLAGS = ['certificate-authority', 'client-certificate', 'client-key'] as const;

/** The input files of every command. */
export function connectionFiles(flags: ConnectionFlags, host: Host): NamedFile[] {
  return [
    ...kubeconfigPaths(flags.kubeconfig, host).map((file) => ({ file, role: 'the kubeconfig' })),
    ...FILE_FLAGS.flatMap((flag) => (flags[flag] ? { file: flags[flag], role: `the input of --${flag}` } : [])),
  ];
}
