import { type JobParts, QUEUED, URGENT } from '../../test/support/jobs.ts';
import { quotaOf, untilAdmitted } from '../../test/support/queue.ts';
import type { Stage } from '../../test/support/stage.ts';

export const COLUMNS = 116;

/** Makes checkpoint names unique, since the node keeps /scratch between runs. */
const RUN_ID = Date.now();
const TRAINING = String.raw`rank=$JOB_COMPLETION_INDEX; epoch=$(cat /scratch/${RUN_ID}-$rank 2>/dev/null || echo 0)
trap 'echo $epoch >/scratch/${RUN_ID}-$rank; printf "\033[33msaved a checkpoint\033[0m\n"; sleep 1; exit 143' TERM
[ $epoch -gt 0 ] && echo "resuming after epoch $epoch"
while :; do
  epoch=$((epoch + 1)); printf "epoch %s  loss \033[32m0.%s\033[0m\n" $epoch $((80 / epoch + 12 + rank)); sleep 9 & wait
done`;
const indexed = (completions: number, parallelism: number): object => ({
  completionMode: 'Indexed',
  completions,
  parallelism,
});

/** Runs a few Jobs, one of them through a preemption, and returns the screens of the list and of that Job. */
export async function captureScreens(stage: Stage): Promise<string[]> {
  const submit = (name: string, script: string, parts?: JobParts): Promise<unknown> =>
    stage.create('jobs', stage.job(script, { name, ...parts }));
  await stage.queue({ resourceGroups: quotaOf({ cpu: '200m' }) });
  await submit('warm-up', 'sleep 5', { labels: QUEUED });
  await untilAdmitted(stage);
  await submit('train', TRAINING, { labels: QUEUED, spec: indexed(2, 2) });
  await submit('convert', 'sleep 2; exit 3');
  const jobView = stage.terminal('"$KJOB" watch train', { columns: COLUMNS, rows: 24 });
  await jobView.shows(/0 │ epoch 2/, /1 │ epoch 2/);

  await submit('urgent', 'sleep 5', { labels: URGENT });
  await jobView.shows(/0 │ resuming/, /1 │ resuming/);
  await submit('eval', 'true', { labels: QUEUED });
  await submit('report', 'true', { container: { envFrom: [{ secretRef: { name: 'db' } }] } });
  await submit('shards', 'sleep $((JOB_COMPLETION_INDEX < 3 ? 0 : 99))', { spec: indexed(8, 3) });
  const listView = stage.terminal('"$KJOB" watch', { columns: COLUMNS, rows: 12 });
  await listView.shows(/report +! stuck/, /eval .* #1/, /shards .* 3\/3 +3\/8/);
  listView.press('g', 'j', 'j', 'j');
  await listView.shows(/▸ train/);
  await jobView.shows(/0 │ epoch 4/, /1 │ epoch 4/);
  return [listView, jobView].map((terminal) => terminal.tmux('capture-pane', '-p', '-e', '-N'));
}
