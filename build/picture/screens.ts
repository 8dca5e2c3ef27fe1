import { IMAGE, type JobParts, QUEUED, URGENT } from '../../test/support/jobs.ts';
import { quotaOf } from '../../test/support/queue.ts';
import { rule, USUAL_RULES } from '../../test/support/rules.ts';
import type { Stage } from '../../test/support/stage.ts';
import type { Terminal } from '../../test/support/terminal.ts';
import { sleep, until } from '../../test/support/until.ts';

export const COLUMNS = 116;

/** Makes checkpoint names unique, since the node keeps /scratch between runs. */
const RUN_ID = Date.now();
const TRAINING = String.raw`rank=$JOB_COMPLETION_INDEX; epoch=$(cat /scratch/${RUN_ID}-$rank 2>/dev/null || echo 0)
trap 'echo $epoch >/scratch/${RUN_ID}-$rank; printf "\033[33msaved a checkpoint\033[0m\n"; sleep 1; exit 143' TERM
[ $epoch -gt 0 ] && echo "resuming after epoch $epoch"
while :; do
  seq $((epoch % 7 * 150000)) | md5sum >/dev/null
  epoch=$((epoch + 1)); printf "epoch %s  loss \033[32m0.%s\033[0m\n" $epoch $((80 / epoch + 12 + rank)); sleep 9 & wait
done`;
const indexed = (completions: number, parallelism: number): object => ({
  completionMode: 'Indexed',
  completions,
  parallelism,
});

const POINT = 'echo "{\\"loss\\": 0.{{BATCH}}}" >/out/result.json; sleep $(({{BATCH}} < 100 ? 0 : 9999))';
/** Long enough for a busy machine. */
const TIMEOUT_SECONDS = 900;

/** Runs a few Jobs, one of them through a preemption, and returns the screens of the list and of that Job. */
export async function captureScreens(stage: Stage): Promise<string[]> {
  const submit = (name: string, script: string, parts?: JobParts): Promise<unknown> =>
    stage.create('jobs', stage.job(script, { name, ...parts }));
  await stage.queue({ resourceGroups: quotaOf({ cpu: '200m' }) });
  await allowQuotaAndUsage(stage);
  await submit('train', TRAINING, { labels: QUEUED, spec: indexed(2, 2) });
  await submit('convert', 'echo "KeyError: \'lm_head.weight\'"; exit 1');
  await submit('report', 'true', { container: { envFrom: [{ secretRef: { name: 'db' } }] } });
  const sweep = ['--matrix', 'BATCH=32,64,128', '--result', '/out/result.json'];
  await stage
    .kjob(['run', 'tune', '--image', IMAGE, '--detach', ...sweep, '--', 'sh', '-c', POINT])
    .expect({ code: 0 });
  const jobView = stage.terminal('"$KJOB" watch train', { columns: COLUMNS, rows: 26 });
  await shows(jobView, /0 │ epoch/, /1 │ epoch/);

  await submit('urgent', 'sleep 5', { labels: URGENT });
  await shows(jobView, /attempt 2/, /running \S+$/m, /Running[^]*Running/);
  await submit('eval', 'true', { labels: QUEUED });
  const listView = stage.terminal('"$KJOB" watch', { columns: COLUMNS, rows: 14 });
  await shows(listView, /report +! stuck/, /eval .* #1/, /tune .* 2\/3/, /KeyError/, /free/);
  await shows(jobView, /CPU +·*[▁-█]{4}/);
  return [listView, jobView].map((terminal) => terminal.tmux('capture-pane', '-p', '-e', '-N'));
}

const shows = (terminal: Terminal, ...patterns: RegExp[]): Promise<unknown> =>
  until(async () => {
    await sleep(1);
    const screen = terminal.screen();
    return patterns.every((pattern) => pattern.test(screen));
  }, TIMEOUT_SECONDS);

async function allowQuotaAndUsage(stage: Stage): Promise<void> {
  const apiGroup = 'rbac.authorization.k8s.io';
  const metadata = { name: stage.namespace };
  const rules = [rule('kueue.x-k8s.io', ['clusterqueues'], ['get', 'list'])];
  await stage.createGlobal(`/apis/${apiGroup}/v1/clusterroles`, { metadata, rules });
  await stage.createGlobal(`/apis/${apiGroup}/v1/clusterrolebindings`, {
    metadata,
    roleRef: { apiGroup, kind: 'ClusterRole', name: metadata.name },
    subjects: [{ apiGroup, kind: 'Group', name: `system:serviceaccounts:${stage.namespace}` }],
  });
  await stage.grant([...USUAL_RULES, rule('metrics.k8s.io', ['pods'], ['list'])]);
}
