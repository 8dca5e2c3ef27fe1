import { RECORDS_FOLDER, WRAPPER_SHELL } from '../../objects/claim-log.ts';
import { MARK } from '../../objects/marks.ts';

const FORWARDED_SIGNALS = 'HUP INT QUIT TERM USR1 USR2 ALRM WINCH';

/** How long to wait for a process that outlives the program, holds its output open, and cannot be killed. */
const LINGER_SECONDS = 10;

/** The pod's own fields, which the script reads from its environment and removes from the program's. */
export const POD_FIELDS = {
  KJOB_LOG_POD: 'metadata.name',
  KJOB_LOG_INDEX: "metadata.annotations['batch.kubernetes.io/job-completion-index']",
  KJOB_LOG_RESTARTS: `metadata.annotations['${MARK.restartAttempt}']`,
  KJOB_LOG_JOB_UID: "metadata.labels['controller-uid']",
  // A JobSet restarts by creating its Jobs anew.
  KJOB_LOG_PARENT_UID: "metadata.labels['jobset.sigs.k8s.io/jobset-uid']",
};

/** Every variable has the prefix, since assigning to one that is in the environment would change the program's. */
const OPEN_LOG = `kjob_dir=$1 kjob_tmp=$2 kjob_fields=$3 kjob_to=$4 kjob_path=$PATH
shift 5
trap 'exit 143' TERM
PATH=$PATH:/usr/bin:/bin
refuse() {
  echo "kjob: the program was not started: $1" >&2
  if [ -f /dev/termination-log ]; then echo "$1" 2>/dev/null >/dev/termination-log; fi
  exit 126
}
for kjob_tool in cat date mkdir mkfifo rm sleep tee wc; do
  command -v $kjob_tool >/dev/null || refuse "--log-to needs $kjob_tool, which the image lacks"
done
kjob_log=$kjob_dir/$KJOB_LOG_POD.log kjob_records=$kjob_dir/${RECORDS_FOLDER}/$KJOB_LOG_POD.jsonl
kjob_error=$({ mkdir -p "$kjob_dir/${RECORDS_FOLDER}" && true >>"$kjob_log"; } 2>&1) ||
  refuse "--log-to cannot write to $kjob_to: \${kjob_error##*: }"
record() { printf '{%s}\\n' "$1" 2>/dev/null >>"$kjob_records"; }
record "\\"version\\":1,$kjob_fields,\\"index\\":\${KJOB_LOG_INDEX:-null},\\"jobUid\\":\\"\${KJOB_LOG_PARENT_UID:-$KJOB_LOG_JOB_UID}\\",\
\${KJOB_LOG_RESTARTS:+\\"restartAttempt\\":$KJOB_LOG_RESTARTS,}\\"startedAt\\":\\"$(date -u +%Y-%m-%dT%H:%M:%SZ)\\",\\"offset\\":$(($(wc -c <"$kjob_log")))"
unset ${Object.keys(POD_FIELDS).join(' ')}
`;

/**
 * The copying processes ignore signals, since a script's `kill 0` reaches them too. They are known by descriptor 9.
 * One pipe for stdout and stderr keeps their order. After a failed write the rest is discarded, so that the program
 * goes on and the file has no hole.
 */
const START_COPYING = `rm -f "$kjob_tmp"/*
mkfifo "$kjob_tmp/out" "$kjob_tmp/copy" "$kjob_tmp/running" || refuse "--log-to cannot create its pipes"
exec 9>"$kjob_tmp/copier"
(
  trap '' ${FORWARDED_SIGNALS} XFSZ
  exec <"$kjob_tmp/copy"
  kjob_error=$(cat 2>&1 >>"$kjob_log") && exit
  echo "kjob: the rest of this log is not saved to $kjob_to: \${kjob_error##*: }" >&2
  cat >/dev/null
  exit 1
) &
kjob_writer=$!
exec 4>"$kjob_tmp/copy"
(trap '' ${FORWARDED_SIGNALS}; exec tee "$kjob_tmp/copy" <"$kjob_tmp/out") &
kjob_tee=$!
exec 4>"$kjob_tmp/out" 9>&-
`;

/**
 * A shell runs no trap while a command is in the foreground. A command in the background loses stdin, and ignores
 * SIGINT and SIGQUIT, which dash and busybox cannot undo. So the program starts in the foreground of a subshell, and
 * releases the wrapper by killing that subshell's parent. The subshell holds the pipe `running` until it has the status.
 */
const RUN_PROGRAM = `(trap '' ${FORWARDED_SIGNALS}; exec cat <"$kjob_tmp/running" 4>&-) &
kjob_monitor=$!
exec 3>"$kjob_tmp/running"
forward() { { read -r kjob_pid <"$kjob_tmp/pid" && kill -s $1 $kjob_pid; } 2>/dev/null; }
for kjob_signal in ${FORWARDED_SIGNALS}; do trap "forward $kjob_signal" $kjob_signal; done
kjob_exec='echo $$ >"$1/pid"; kill -9 $2; shift 2; exec "$@" >&4 2>&4 3>&- 4>&-'
kjob_run='(trap : ${FORWARDED_SIGNALS}; kjob_exec=$1 kjob_tmp=$2; shift 2
  ${WRAPPER_SHELL} -c "$kjob_exec" kjob "$kjob_tmp" $$ "$@"; echo $? >"$kjob_tmp/status"); :'
{ PATH=$kjob_path ${WRAPPER_SHELL} -c "$kjob_run" kjob "$kjob_exec" "$kjob_tmp" "$@"; } >/dev/null 2>&1
exec 3>&- 4>&-
while kill -0 $kjob_monitor 2>/dev/null; do wait $kjob_monitor; done
trap '' ${FORWARDED_SIGNALS}
{ read -r kjob_status <"$kjob_tmp/status"; } 2>/dev/null || kjob_status=137
`;

/**
 * When process 1 exits the kernel kills all others. Here that is done first, sparing the copiers, so that their input
 * ends and they finish. All are stopped meanwhile, so that none forks.
 */
const FINISH = `kjob_lingers=yes
if [ $$ = 1 ]; then
  kjob_lingers=
  kill -STOP -1
  for kjob_process in /proc/[0-9]*; do
    [ $kjob_process = /proc/1 ] || [ $kjob_process/fd/9 -ef "$kjob_tmp/copier" ] ||
      kill -9 \${kjob_process#/proc/} || [ ! -e $kjob_process ] || kjob_lingers=yes
  done
  kill -CONT -1
fi 2>/dev/null
if [ -n "$kjob_lingers" ]; then { sleep ${LINGER_SECONDS}; kill -9 $kjob_tee; } >/dev/null 2>&1 & fi
kjob_complete=true
for kjob_copier in $kjob_tee $kjob_writer; do wait $kjob_copier 2>/dev/null || kjob_complete=false; done
record "\\"exitCode\\":$kjob_status,\\"complete\\":$kjob_complete"
exit $kjob_status
`;

/**
 * POSIX sh, for busybox, dash and bash. It runs a program, copies its output to a file, and exits with its status.
 *
 * Its arguments are the Job's folder on the claim, an empty folder for pipes, more fields for the `StartRecord` as
 * JSON, the claim's name for messages, `--`, and the program.
 */
export const LOG_TO_SCRIPT = OPEN_LOG + START_COPYING + RUN_PROGRAM + FINISH;
