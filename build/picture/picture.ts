// Makes docs/watch.svg from the built binary on a real cluster.
// With --light, writes a light version to a temporary file instead.
import { writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Cluster } from '../../test/support/cluster.ts';
import { Stage } from '../../test/support/stage.ts';
import { provideCluster } from '../cluster/control.ts';
import { ROOT } from '../paths.ts';
import { COLUMNS, captureScreens } from './screens.ts';
import { DARK, LIGHT, screensToSvg } from './svg.ts';

const isLight = process.argv.includes('--light');
const path = isLight ? join(tmpdir(), 'watch-light.svg') : join(ROOT, 'docs', 'watch.svg');

const handle = await provideCluster();
const stage = Object.assign(new Stage(await Cluster.connect(handle)), { namespace: 'vision' });
try {
  writeFileSync(path, screensToSvg(await captureScreens(await stage.open()), COLUMNS, isLight ? LIGHT : DARK));
  console.log(path);
} finally {
  await stage.close();
  await handle.release();
}
