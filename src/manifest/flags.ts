import { LATEST } from '../objects/job.ts';
import { CLAIM, LOCAL_PATH, namesOf, withDefaults, type FlagTable, type FlagValues } from '../support/flags.ts';

/** The flags of `run` that decide what is submitted. */
// prettier-ignore
export const SUBMIT_FLAGS = {
  image: { kind: 'text', value: 'IMAGE', inFiles: 'any', group: 'Source', describe: 'Image to run; with -f or --from, it replaces the image' },
  filename: { kind: 'list', short: 'f', value: 'FILE', complete: LOCAL_PATH, group: 'Source', describe: 'Manifest of a Job or of a parent such as a JobSet, a folder of them, or - for stdin' },
  from: { kind: 'text', value: 'KIND/NAME', complete: { kind: 'typeAndName', resources: { cronjob: 'cronjobs', job: 'jobs' }, aliases: [LATEST] }, group: 'Source', describe: 'Copy cronjob/NAME, job/NAME or @latest' },
  container: { kind: 'text', short: 'c', value: 'NAME', inFiles: 'any', group: 'Source', describe: 'Container that the flags and COMMAND apply to' },

  env: { kind: 'list', short: 'e', value: 'K[=V]', syntax: 'variable', inFiles: 'any', group: 'Container', describe: 'Environment variable; K alone copies your local value' },
  'env-file': { kind: 'list', value: 'FILE', complete: LOCAL_PATH, inFiles: 'any', group: 'Container', describe: 'File of K=V lines' },
  'secret-env': { kind: 'list', value: 'K[=V]', secret: true, syntax: 'variable', inFiles: 'any', group: 'Container', describe: 'Like --env, but kept in a Secret that the Job owns' },
  'env-from': { kind: 'list', value: 'KIND/NAME', inFiles: 'any', group: 'Container', describe: 'Every key of secret/NAME or configmap/NAME' },
  workdir: { kind: 'text', value: 'PATH', inFiles: 'any', group: 'Container', describe: 'Working directory; --code goes there, or to /workspace' },
  'keep-entrypoint': { kind: 'switch', inFiles: 'any', group: 'Container', describe: 'Pass COMMAND to the entrypoint as its arguments' },
  stdin: { kind: 'switch', short: 'i', inFiles: 'none', group: 'Container', describe: 'Pass stdin to the program' },
  tty: { kind: 'switch', short: 't', inFiles: 'any', group: 'Container', describe: 'Give the program a terminal, so that progress bars show as they are drawn' },
  'image-pull-policy': { kind: 'text', value: 'POLICY', choices: ['Always', 'IfNotPresent', 'Never'], inFiles: 'any', group: 'Container', describe: 'When to pull the image' },
  'image-pull-secret': { kind: 'list', value: 'NAME', inFiles: 'any', group: 'Container', describe: 'Secret with credentials for the registry' },
  restricted: { kind: 'switch', inFiles: 'any', group: 'Container', describe: 'Meet the restricted Pod Security level' },

  cpu: { kind: 'text', value: 'CORES', replaces: ['request cpu'], inFiles: 'any', group: 'Resources', describe: 'CPU request, such as 2 or 500m' },
  memory: { kind: 'text', value: 'SIZE', replaces: ['request memory', 'limit memory'], inFiles: 'any', group: 'Resources', describe: 'Memory request and limit, such as 8Gi' },
  gpu: { kind: 'text', value: '[TYPE:]N', complete: { kind: 'name', resource: 'resourceflavors', suffix: ':1' }, replaces: ['request nvidia.com/gpu', 'limit nvidia.com/gpu'], inFiles: 'any', group: 'Resources', describe: "Number of nvidia.com/gpu for each pod; TYPE is one of Kueue's flavors" },
  'shm-size': { kind: 'text', value: 'SIZE', inFiles: 'any', group: 'Resources', describe: 'Size of /dev/shm' },
  request: { kind: 'list', value: 'K=V', syntax: 'pairs', inFiles: 'any', group: 'Resources', describe: 'Request for any resource' },
  limit: { kind: 'list', value: 'K=V', syntax: 'pairs', inFiles: 'any', group: 'Resources', describe: 'Limit on any resource' },

  code: { kind: 'text', value: 'DIR', complete: LOCAL_PATH, keepsLinks: true, inFiles: 'any', group: 'Files', describe: 'Send a project without its ignored files, up to 8 MiB compressed, and run in it' },
  mount: { kind: 'list', value: 'KIND/NAME:/PATH', syntax: 'mount', inFiles: 'any', group: 'Files', describe: 'Mount pvc/NAME, secret/NAME or configmap/NAME; add :ro for read-only' },
  upload: { kind: 'list', value: 'LOCAL[:/PATH]', complete: LOCAL_PATH, syntax: 'upload', inFiles: 'any', group: 'Files', describe: 'Send a file or folder of up to 1 MiB, by default to the working directory' },
  'log-to': { kind: 'text', value: 'pvc/NAME[:DIR]', complete: CLAIM, inFiles: 'any', group: 'Files', describe: 'Have each pod also write its output to a file on this claim, which outlives the Job' },

  queue: { kind: 'text', value: 'NAME', complete: namesOf('localqueues'), inFiles: 'any', group: 'Placement', describe: "Kueue's LocalQueue to wait in" },
  priority: { kind: 'text', value: 'CLASS', inFiles: 'any', group: 'Placement', describe: "Kueue's WorkloadPriorityClass" },
  'pod-priority': { kind: 'text', value: 'CLASS', inFiles: 'any', group: 'Placement', describe: "The pods' PriorityClass" },
  'service-account': { kind: 'text', value: 'NAME', complete: namesOf('serviceaccounts'), inFiles: 'any', group: 'Placement', describe: 'Service account of the pods' },
  'node-selector': { kind: 'list', value: 'K=V', syntax: 'pairs', inFiles: 'any', group: 'Placement', describe: 'Label that the node must have' },
  toleration: { kind: 'list', value: 'K[=V][:EFFECT]', inFiles: 'any', group: 'Placement', describe: 'Taint to tolerate' },
  label: { kind: 'list', value: 'K=V', syntax: 'pairs', inFiles: 'any', group: 'Placement', describe: 'Label for the Job and its pods' },
  annotation: { kind: 'list', value: 'K=V', syntax: 'pair', inFiles: 'any', group: 'Placement', describe: 'Annotation for the Job and its pods' },
  overrides: { kind: 'text', value: 'JSON', syntax: 'json', inFiles: 'any', group: 'Placement', describe: 'Part of a Job, merged in after all other flags' },

  retries: { kind: 'text', value: 'N', inFiles: 'any', group: 'Execution', describe: 'Number of retries after the program fails (0 with --image); with --nodes, of all ranks together' },
  'no-rerun': { kind: 'switch', inFiles: 'any', group: 'Execution', describe: 'Never start twice: a disruption fails the Job' },
  nodes: { kind: 'text', value: 'N', inFiles: 'any', group: 'Execution', describe: 'One distributed run of N ranks that find each other by name' },
  array: { kind: 'text', value: 'N', inFiles: 'any', group: 'Execution', describe: 'N pods, each with its JOB_COMPLETION_INDEX' },
  completions: { kind: 'text', value: 'N', inFiles: 'any', group: 'Execution', describe: 'Number of pods that must succeed' },
  parallelism: { kind: 'text', value: 'N', inFiles: 'any', group: 'Execution', describe: 'Maximum number of pods at a time' },
  deadline: { kind: 'text', value: 'DURATION', inFiles: 'any', group: 'Execution', describe: 'Fail the Job once it has been active this long' },
  'max-exec-time': { kind: 'text', value: 'DURATION', inFiles: 'any', group: 'Execution', describe: "Kueue's limit on running time, summed over preemptions" },
  'grace-period': { kind: 'text', value: 'DURATION', inFiles: 'any', group: 'Execution', describe: 'Time from SIGTERM to SIGKILL' },
  ttl: { kind: 'text', value: 'DURATION', dangerous: true, inFiles: 'any', group: 'Execution', describe: 'Have the cluster delete the Job this long after its end' },

  matrix: { kind: 'list', value: 'K=A,B', syntax: 'variableValues', inFiles: 'any', group: 'Many Jobs', describe: 'One Job for every combination of values' },
  params: { kind: 'text', value: 'FILE', complete: LOCAL_PATH, inFiles: 'any', group: 'Many Jobs', describe: 'One Job for every row of a CSV or JSON file' },
  'only-failed': { kind: 'switch', group: 'Many Jobs', describe: 'With --from job/NAME, one Job for every failed index' },

  result: { kind: 'text', value: 'PATH', once: 'A pod has one result: write the values to one file, such as a JSON object.', inFiles: 'any', group: 'Results', describe: "File in the container that is the pod's result" },
  'result-via': { kind: 'text', value: 'METHOD', choices: ['message', 'sidecar'], inFiles: 'any', group: 'Results', describe: 'message (the default) carries text under 4 KiB, sidecar any file up to 4 MiB' },
  'helper-image': { kind: 'text', value: 'IMAGE', inFiles: 'any', group: 'Results', describe: "Image that unpacks --code and runs the result's sidecar, instead of busybox" },
} as const satisfies FlagTable;

export type SubmitFlags = FlagValues<typeof SUBMIT_FLAGS>;

export const noSubmitFlags = (): SubmitFlags => withDefaults(SUBMIT_FLAGS, {});
