// What runs in the pod, in POSIX sh with busybox's or GNU's tools. Paths are always arguments. Each script travels in
// a URL, which proxies limit to 8 KiB.
import { STAGING_PREFIX } from './destination.ts';

/** The size of the blocks in which `RECEIVE` counts. */
export const BLOCK_BYTES = 256 * 1024;
export const MISSING_TOOL = 'kjob-missing-tool';
export const FAILED = 'kjob-failed';

/** MD5 is three times as fast as SHA-256 in busybox, and is to catch accidents only. Under FIPS it fails. */
const FIND_TOOLS = `lacks() { echo "${MISSING_TOOL} $1" >&2; exit 1; }
need() { for tool; do command -v $tool >/dev/null || lacks $tool; done; }
kind() { if [ -d "$1" ]; then echo folder; elif [ -f "$1" ]; then echo file; elif [ -e "$1" ]; then echo other; else echo missing; fi; }
for sum in md5sum sha256sum ''; do : | $sum >/dev/null 2>&1 && break; done
[ "$sum" ] || lacks md5sum`;

/** GNU tar would otherwise read backslashes in its arguments, and on some systems write pax. Busybox ignores this. */
const GNU_TAR_FLAGS = ['--format=gnu', '--no-unquote'];
const TAR_OPTIONS = `export TAR_OPTIONS='${GNU_TAR_FLAGS.join(' ')}'`;
/** Only root may read this folder of an ext4 volume. */
const WITHOUT_LOST_AND_FOUND = '--exclude=./lost+found';

/**
 * After a cut, containerd stops reading a command's output and lets it block for ever, but does end its stdin. So a
 * command with much to print runs in the background, and `finish` waits for it, or kills it when stdin ends.
 */
export const FINISH = `exec 4<&0
finish() { sender=$!; { read -r line <&4 || kill $sender; } >/dev/null 2>&1 & watcher=$!; wait $sender 2>/dev/null; code=$?; }
leave() { { kill $watcher; wait; } 2>/dev/null; exit $1; }`;

/** PATH. Prints `TOOL KIND`, then a listing that changes whenever the layout of the archive would. */
export const DESCRIBE_SOURCE = `${FIND_TOOLS}
${FINISH}
need tar cat ls head tail
ls -dL "$1" >/dev/null || exit
echo $sum $(kind "$1")
if [ -d "$1" ]; then cd -P "$1" || exit; set -- -AR; else set -- -L "$1"; fi
ls -lni "$@" 2>/dev/null &
finish; leave 0`;

/**
 * FOLDER OFFSET, then tar's arguments. Prints the archive from that byte on.
 * containerd can drop output that is unread when a command exits, so it then waits for a line on stdin.
 */
export const SEND = `${TAR_OPTIONS}
${FINISH}
cd -P "$1" || exit
from=$(($2 + 1)); shift 2
[ -d lost+found ] && [ ! -r lost+found ] && set -- ${WITHOUT_LOST_AND_FOUND} "$@"
if [ $from = 1 ]; then tar -cf - "$@" &
else { tar -cf - "$@" || echo ${FAILED} >&2; } | tail -c +$from & fi
finish
tries=0 pause=0.01
while kill -0 $watcher && [ $((tries += 1)) -le 310 ]; do sleep $pause; [ $tries = 10 ] && pause=0.1; done 2>/dev/null
leave $code`;

/** FOLDER TOOL NAME... Prints the checksum of every file. It may leave some out, as where there is no find. */
export const CHECKSUMS = `${FINISH}
cd -P "$1" || exit
sum=$2; shift 2
if [ "$1" = . ]; then find . -type f -exec $sum {} + 2>/dev/null | cat &
else $sum "$@" 2>/dev/null & fi
finish; leave 0`;

/** FOLDER TOOL, then SIZE NAME for each file. Prints a line for each, with the checksum of its first SIZE bytes. */
export const PREFIX_CHECKSUMS = `cd -P "$1" || exit
sum=$2; shift 2
while [ $# -gt 0 ]; do head -c "$1" "$2" 2>/dev/null | $sum; shift 2; done`;

/** PATH INSIDE PARENT. Prints `TOOL KIND KIND KIND`, then the path that a link to a file leads to. */
export const DESCRIBE_DESTINATION = `${FIND_TOOLS}
need tar dd mkdir mv rm
echo $sum $(kind "$1") $(kind "$2") $(kind "$3")
if [ -L "$1" ] && [ -f "$1" ]; then readlink -f "$1"; fi`;

/** PARENT NAME. Makes the staging folder, and prints the names of all that are there. */
export const PREPARE = `mkdir -p "$1" && cd -P "$1" && mkdir -p "$2" && printf '%s\\n' ${STAGING_PREFIX}*`;

/**
 * STAGING TOOL FILE FIRST-BLOCK BLOCKS MORE-BYTES [PART]. Writes that many bytes of stdin into the file, and compares
 * what is then on disk with the checksum on the next line. With PART, the file is an archive to unpack.
 *
 * It counts because stdin cannot be closed on v4, and a cut connection looks like its end. After a failure it reads on,
 * since an exit would reset the connection before the message arrives. The tar of a cut attempt may still be running.
 * containerd ends stdin once stdout or stderr is closed, so descriptor 3 keeps stderr open.
 */
export const RECEIVE = `exec 3>&2 2>&1
fail() { echo ${FAILED}; dd >/dev/null 2>&1; exit 1; }
cd -P "$1" || fail
{ dd bs=${BLOCK_BYTES} seek=$4 count=$5 conv=notrunc iflag=fullblock && { [ $6 = 0 ] || dd bs=$6 count=1 iflag=fullblock; }; } 1<>"$3" || fail
read -r expected || { echo "the input ended early"; exit 1; }
actual=$(dd if="$3" bs=${BLOCK_BYTES} skip=$4 count=$(($5 + ($6 > 0))) | $2)
[ "\${actual%% *}" = "$expected" ] || { echo "what was written does not match its checksum"; exit 1; }
[ "$7" ] || exit 0
lock=unpacking-$7-$HOSTNAME
[ -f $lock ] && read -r pid <$lock && while kill -0 $pid 2>/dev/null; do sleep 1; done
echo $$ >$lock
${TAR_OPTIONS}
tar -xmof "$3" && rm -f "$3" $lock`;

/** STAGING NAME DESTINATION IS-RETRY. Renames the copy, or merges it into the folder that is there. */
export const COMMIT = `[ "$4" ] && [ ! -d "$1" ] && exit 0
is_folder() { [ -d "$1" ] && [ ! -L "$1" ]; }
merge() (
  from=$1 to=$2; set --
  for entry in "$from"/* "$from"/.[!.]* "$from"/..?*; do
    if is_folder "$entry" && is_folder "$to/\${entry##*/}"; then merge "$entry" "$to/\${entry##*/}" || exit
    elif [ -e "$entry" ] || [ -L "$entry" ]; then set -- "$@" "$entry"; fi
    [ $# -lt 200 ] || { mv -f "$@" "$to/" || exit; set --; }
  done
  [ $# = 0 ] || mv -f "$@" "$to/"
)
if [ "$4" ] && [ ! -e "$1/$2" ]; then :
elif [ ! -d "$3" ]; then mv -f "$1/$2" "$3"
elif [ -d "$1/$2" ]; then merge "$1/$2" "$3"
else echo "$3: Is a directory" >&2; false
fi && rm -rf "$1"`;

/** STAGING. A part that was cut may still be writing there for a moment. */
export const DISCARD = `rm -rf "$1" 2>/dev/null || { sleep 2; rm -rf "$1"; }`;
