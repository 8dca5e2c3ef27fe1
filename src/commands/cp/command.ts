import { parseCopyRequest } from '../../streams/copy/location.ts';
import { defineCommand } from '../command.ts';
import { CP_FLAGS } from './flags.ts';

export default defineCommand({
  about: [
    'Copy files and folders to or from a Job or a claim',
    'One side is local. The other is job/NAME:PATH, in a running pod, or pvc/NAME:PATH, for which a small helper Job runs. As with cp -r, a destination that does not exist becomes the copy, and one that is a folder gets the copy inside it.',
    'Every file is checked by checksum, and appears under its name only when it is whole. After a broken connection the copy goes on.',
  ],
  usage: ['cp SOURCE DESTINATION [flags]'],
  examples: [
    ['Fetch a checkpoint from a running Job', 'kubectl kjob cp job/train:/out/last.pt .'],
    ['Fetch a folder from a claim, whether or not a pod has it', 'kubectl kjob cp pvc/scratch:run1 ./run1'],
    ['Put a data set on a claim', 'kubectl kjob cp ./images pvc/scratch:datasets/ --mkpath'],
  ],
  flags: CP_FLAGS,
  positionals: {
    min: 2,
    max: 2,
    describe: 'a source and a destination',
    complete: { kind: 'pathOrName', resources: { job: 'jobs', pvc: 'persistentvolumeclaims' } },
  },
  async run({ flags, names: [source = '', destination = ''] }, app) {
    const request = parseCopyRequest(source, destination, app.host.platform);
    await (await import('./copy.ts')).copy(app, request, flags);
  },
});
