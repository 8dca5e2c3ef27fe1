// What runs in the helper Job, in POSIX sh. The first argument is the folder of `--log-to`.
import { RECORDS_FOLDER } from '../../objects/claim-log.ts';

/** containerd can drop output that is unread when a command exits, so an answer must end with this. */
export const END_LINE = 'end\n';

/**
 * FOLDER NAME. Lists the logs of a Job or sweep. The sizes come last, so that a log whose records say that it has ended
 * is listed with all of its bytes.
 */
export const LIST = `[ -e "$1" ] || { echo end; exit; }
cd "$1" || exit
for job in "$2" "$2"-[0-9]*; do
  [ -d "$job" ] || continue
  [ -r "$job" ] && [ -x "$job" ] || { echo "$job: Permission denied" >&2; exit 1; }
  set -- "$job"/*.log
  [ -e "$1" ] || continue
  for log; do
    pod=\${log##*/}
    records=$job/${RECORDS_FOLDER}/\${pod%.log}.jsonl
    [ -r "$records" ] || continue
    while IFS= read -r record; do printf 'record %s %s\\n' "$log" "$record"; done <"$records"
  done
  stat -L -c 'file %n %s %Y' -- "$@" || exit
done
echo end`;

const forEachRange = (filter: string): string => `cd "$1" || exit
shift
while [ $# -gt 0 ]; do
  size=$(stat -L -c %s -- "$1") && true <"$1" || exit
  [ $size -ge $(($2 + $3)) ] || { echo "$1 became shorter while it was read" >&2; exit 1; }
  dd if="$1" bs=65536 skip=$2 count=$3 iflag=skip_bytes,count_bytes status=none ${filter} || exit
  shift 3
done`;

/** FOLDER, then PATH OFFSET LENGTH for each range. Prints their bytes, with nothing between them. */
export const READ = forEachRange('');

/** The same, but prints a line for each range with the length of its last lines. */
export const measureTails = (lines: number): string => `${forEachRange(`| tail -n ${lines} | wc -c`)}\necho end`;
