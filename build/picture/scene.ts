import { type JobParts, QUEUED, URGENT } from '../../test/support/jobs.ts';
import { quotaOf } from '../../test/support/queue.ts';
import type { Stage } from '../../test/support/stage.ts';
import { sleep } from '../../test/support/until.ts';

export const COLUMNS = 116;

/** The node keeps /scratch from one picture to the next. */
const RUN = Date.now();
const TRAINING = String.raw`rank=$JOB_COMPLETION_INDEX; epoch=$(cat /scratch/${RUN}-$rank 2>/dev/null || echo 0)
trap 'echo $epoch >/scratch/${RUN}-$rank; printf "\033[33msaved a checkpoint\033[0m\n"; sleep 1; exit 143' TERM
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
export async function playScene(stage: Stage): Promise<string[]> {
  const submit = (name: string, script: string, parts?: JobParts): Promise<unknown> =>
    stage.create('jobs', stage.job(script, { name, ...parts }));
  await stage.queue({ resourceGroups: quotaOf({ cpu: '200m' }) });
  await submit('warm-up', 'sleep 5', { labels: QUEUED });
  await sleep(1);
  await submit('train', TRAINING, { labels: QUEUED, spec: indexed(2, 2) });
  await submit('convert', 'sleep 2; exit 3');
  const one = stage.terminal('"$KJOB" watch train', { columns: COLUMNS, rows: 24 });
  await one.shows(/0 │ epoch 2/, /1 │ epoch 2/);

  await submit('urgent', 'sleep 5', { labels: URGENT });
  await one.shows(/0 │ resuming/, /1 │ resuming/);
  await submit('eval', 'true', { labels: QUEUED });
  await submit('report', 'true', { container: { envFrom: [{ secretRef: { name: 'db' } }] } });
  await submit('shards', 'sleep $((JOB_COMPLETION_INDEX < 3 ? 0 : 99))', { spec: indexed(8, 3) });
  const all = stage.terminal('"$KJOB" watch', { columns: COLUMNS, rows: 12 });
  await all.shows(/report +! stuck/, /eval .* #1/, /shards .* 3\/3 +3\/8/);
  all.press('g', 'j', 'j', 'j');
  await all.shows(/▸ train/);
  await one.shows(/0 │ epoch 4/, /1 │ epoch 4/);
  return [all, one].map((terminal) => terminal.tmux('capture-pane', '-p', '-e', '-N'));
}
