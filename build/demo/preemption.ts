import { QUEUED, URGENT } from '../../test/support/jobs.ts';
import { untilAdmitted } from '../../test/support/queue.ts';
import type { Stage } from '../../test/support/stage.ts';
import { sleep, until } from '../../test/support/until.ts';

/** A training run that waits for the quota, is preempted by an urgent Job, and resumes from its checkpoint. */
export const PREEMPTION = {
  script: `epoch=$(cat /scratch/checkpoint 2>/dev/null || echo 0)
trap 'echo $epoch >/scratch/checkpoint; echo "saved a checkpoint"; sleep 1; exit 143' TERM
while [ $epoch -lt 10 ]; do
  epoch=$((epoch + 1)); echo "epoch $epoch loss 0.$((90 / epoch + 9))"; sleep 1 & wait
done`,

  async fillQuota(stage: Stage): Promise<void> {
    await stage.create('jobs', stage.job('sleep 3', { name: 'ahead', labels: QUEUED }));
    await untilAdmitted(stage);
  },

  /** Preempts the Job soon after it starts. */
  async preempt(stage: Stage, job: string): Promise<void> {
    await until(async () => (await stage.list(`pods?labelSelector=job-name=${job}`))[0]?.status.phase === 'Running');
    await sleep(1);
    await stage.create('jobs', stage.job('sleep 2', { name: 'urgent', labels: URGENT }));
  },
};
