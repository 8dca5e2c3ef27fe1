import type { FlagHint, FlagTable } from '../../support/flags.ts';
import type { RUN_FLAGS } from '../run/flags.ts';

type RunHint = FlagHint<keyof typeof RUN_FLAGS>;

/** The options of sbatch, srun and salloc. */
// prettier-ignore
const SLURM: readonly RunHint[] = [
  { typed: ['--mem'], use: 'memory', advice: 'Use --memory with a unit, like --memory=8Gi.' },
  { typed: ['--mem-per-cpu', '--mem-per-gpu'], use: 'memory', advice: 'Give the total for each pod, like --memory=8Gi.' },
  { typed: ['--cpus-per-task', '--cpus-per-gpu', '--mincpus', '--cpus'], use: 'cpu', advice: 'Give the cores for each pod, like --cpu=4.' },
  { typed: ['--gres', '-G', '--gpus', '--gpus-per-node', '--gpus-per-task', '--gpus-per-socket'], use: 'gpu', advice: 'Give the GPUs for each pod, like --gpu=2 or --gpu=a100:2, or any other resource with --limit=NAME=AMOUNT.' },
  { typed: ['--tmp'], use: 'request', advice: 'Write it like --request=ephemeral-storage=20Gi.' },
  { typed: ['--time', '--time-min'], use: 'deadline', advice: 'Use --deadline with a unit, like --deadline=90m: a bare number is seconds, not minutes.' },
  { typed: ['-p', '--partition', '-A', '--account'], use: 'queue', advice: 'Use --queue=NAME, which names a Kueue LocalQueue.' },
  { typed: ['--qos', '--nice'], use: 'priority', advice: 'Use --priority=CLASS, which names a Kueue WorkloadPriorityClass.' },
  { typed: ['-N'], use: 'nodes', advice: 'Use --nodes=N.' },
  { typed: ['--ntasks', '--ntasks-per-node', '--ntasks-per-gpu', '--mpi'], use: 'nodes', advice: 'A pod runs one command. Use --nodes=N for pods that work together, or --array=N for independent ones.' },
  { typed: ['-a'], use: 'array', advice: 'Use --array=N for the indexes 0 to N-1, and --parallelism=N to limit how many run at a time.' },
  { typed: ['--export'], use: 'env', advice: 'No variable is passed on by default. Use --env=K=V for each, or --env=K to copy your own value.' },
  { typed: ['--export-file'], use: 'env-file', advice: 'Use --env-file=FILE.' },
  { typed: ['-D', '--chdir', '--container-workdir'], use: 'workdir', advice: 'Use --workdir=PATH, with a path in the container.' },
  { typed: ['-C', '--constraint', '--nodelist', '--reservation'], use: 'node-selector', advice: 'Choose nodes by their labels, with --node-selector=K=V.' },
  { typed: ['--container-image'], use: 'image', advice: 'Use --image=IMAGE.' },
  { typed: ['--container-mounts', '--volume'], use: 'mount', advice: 'Use --mount=pvc/NAME:/PATH for a volume, or --upload=LOCAL:/PATH for a small local file.' },
  { typed: ['--bcast'], use: 'upload', advice: 'Use --upload=LOCAL:/PATH.' },
  { typed: ['--no-requeue'], use: 'no-rerun', advice: 'Use --no-rerun.' },
  { typed: ['--requeue'], use: 'retries', advice: 'A preempted Job starts again by itself. To also retry a failure, use --retries=N.' },
  { typed: ['--signal'], use: 'grace-period', advice: 'The program gets SIGTERM, and --grace-period=DURATION sets how long it then has.' },
  { typed: ['--error', '--open-mode'], use: 'log-dir', advice: 'Kubernetes keeps stdout and stderr in one log. To save it, use --log-dir=DIR, or --log-to=pvc/NAME.' },
  { typed: ['--publish', '--expose'], use: 'port', advice: 'Use --port=[LOCAL:]PORT.' },
  { typed: ['--comment', '--wckey'], use: 'annotation', advice: 'Use --annotation=K=V.' },
  { typed: ['-K', '--kill-on-bad-exit'], use: 'fail-fast', advice: 'With --nodes, one failed rank already fails the Job. For a sweep, use --fail-fast.' },
  { typed: ['-I', '--immediate'], use: 'queue-timeout', advice: 'Use --queue-timeout=DURATION.' },
  { typed: ['--test-only', '--validate'], use: 'dry-run', advice: 'Use --dry-run=server.' },
  { typed: ['--parsable'], use: 'detach', advice: 'Use --detach, which prints only the name.' },
  { typed: ['-W', '--wait', '--attach', '--follow'], use: 'detach', advice: 'Leave it out: kjob waits and prints the logs unless you give --detach.' },
  { typed: ['-J', '--job-name', '--name'], advice: 'Give the name as the first argument: kubectl kjob run NAME ...' },
  { typed: ['--wrap', '--command', '--entrypoint'], advice: "Put the command after --, where it replaces the image's entrypoint." },
  { typed: ['--dependency'], advice: 'Wait for the other Job first: kubectl kjob wait FIRST && kubectl kjob run ...' },
  { typed: ['--mail-type', '--mail-user'], advice: 'kjob sends no mail. It exits when the Job ends, so run your own command after it.' },
  { typed: ['-b', '--begin'], advice: 'A Job is submitted at once. To start one at a set time, create a CronJob with kubectl.' },
  { typed: ['-H', '--hold'], advice: 'Submit a manifest with "suspend: true", and start it with kubectl kjob resume NAME.' },
  { typed: ['--exclusive'], use: 'cpu', advice: "Kubernetes has no equal. Request the whole node's resources with --cpu, --memory and --gpu." },
  { typed: ['-x', '--exclude'], use: 'overrides', advice: 'No flag excludes nodes. Give the pod a nodeAffinity, in a manifest or with --overrides.' },
  { typed: ['-u', '--unbuffered'], use: 'env', advice: 'Buffering is up to the program. For Python, use --env=PYTHONUNBUFFERED=1.' },
  { typed: ['--pty'], advice: 'For a shell, use kubectl kjob shell. For another program, use kubectl kjob run -it.' },
  { typed: ['--input'], use: 'stdin', advice: 'Use --stdin, and redirect the file to stdin.' },
];

/** The flags of kubectl run, create and apply, with some that they once had. */
// prettier-ignore
const KUBECTL: readonly RunHint[] = [
  { typed: ['--restart', '--backoff-limit'], use: 'retries', advice: 'Use --retries=N for the number of retries after a failure.' },
  { typed: ['--requests'], use: 'request', advice: 'Write it like --request=cpu=2,memory=8Gi.' },
  { typed: ['--limits'], use: 'limit', advice: 'Write it like --limit=cpu=2,memory=8Gi.' },
  { typed: ['-l', '--labels'], use: 'label', advice: 'Use --label=K=V.' },
  { typed: ['--annotations'], use: 'annotation', advice: 'Use --annotation=K=V.' },
  { typed: ['--serviceaccount'], use: 'service-account', advice: 'Use --service-account=NAME.' },
  { typed: ['--pod-running-timeout'], use: 'stuck-timeout', advice: 'Use --stuck-timeout=DURATION, or --queue-timeout=DURATION for the wait in a queue.' },
  { typed: ['--replicas'], use: 'array', advice: 'Use --array=N for independent pods, or --nodes=N for pods that work together.' },
  { typed: ['--privileged', '--override-type'], use: 'overrides', advice: 'Set any field of the Job with --overrides=JSON, which is merged in.' },
  { typed: ['-k', '--kustomize'], use: 'filename', advice: 'Pipe it in: kubectl kustomize DIR | kubectl kjob run --filename=-' },
  { typed: ['-R', '--recursive'], use: 'filename', advice: 'Give each folder a --filename of its own.' },
  { typed: ['--schedule'], advice: 'kjob runs a Job once. Create the CronJob with kubectl create cronjob.' },
  { typed: ['--save-config', '--server-side', '--field-manager', '--force-conflicts'], advice: 'Leave it out: kjob creates a Job, and never applies over one.' },
];

export const SUBMITTING_HINTS = [...SLURM, ...KUBECTL];

/** Those that suggest only flags of this table. */
export const submittingHintsFor = (table: FlagTable): RunHint[] =>
  SUBMITTING_HINTS.filter(({ advice }) =>
    [...advice.matchAll(/--([a-z][-a-z]*)/g)].every(([, name = '']) => name in table),
  );
