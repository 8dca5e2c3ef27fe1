import { MAX_SIDECAR_RESULT_BYTES, RESULT_HEADER } from '../../objects/result-encoding.ts';

export const SIDECAR_FOLDER = '/kjob';
/** Where the shared file or folder is, in the sidecar's own volume. */
export const SHARED_PATH = 'shared';
export const READY_FILE = `${SIDECAR_FOLDER}/ready`;

/**
 * What the program and the sidecar share.
 *
 * - `folder`: one that is new with the pod.
 * - `file`: only the file. It must exist before it is mounted, so an empty one counts as missing.
 * - `volume`: a folder that outlives the pod. A file that the pod found there and did not change is stale.
 */
export type ShareMode = 'folder' | 'file' | 'volume';

/**
 * POSIX sh, for busybox. `$1` is `sidecar` to print the result, or `message` to make it the termination message. `$2`
 * is empty, or where to save a copy. `$3` is the result file, and `$4` its `ShareMode`.
 *
 * The kubelet creates the folder of a termination message, so for `message` the program may count on that. The copy
 * keeps size, checksum and content in step. Long lines keep the log under the 10 MiB at which the kubelet rotates it.
 * The last `sleep` is for runtimes that drop unread output when a container exits.
 */
export const RESULT_SCRIPT = `via=$1 saved=$2 file=$3 mode=$4 copy=${SIDECAR_FOLDER}/copy before=${SIDECAR_FOLDER}/before
version() { stat -L -c '%i %s %y' "$file" 2>/dev/null; }
report() {
  if [ ! -f "$file" ] || [ ! -r "$file" ] || { [ "$mode" = file ] && [ ! -s "$file" ]; }; then
    echo "${RESULT_HEADER} missing"
    return
  fi
  if [ -s $before ] && [ "$(version)" = "$(cat $before)" ]; then
    echo "${RESULT_HEADER} missing stale"
    return
  fi
  if [ -n "$saved" ]; then cat <"$file" >"$saved"; fi
  if [ "$via" = message ]; then
    head -c 4096 <"$file" >/dev/termination-log
    return
  fi
  head -c ${MAX_SIDECAR_RESULT_BYTES + 1} <"$file" >"$copy" || return
  size=$(($(wc -c <"$copy")))
  if [ $size -gt ${MAX_SIDECAR_RESULT_BYTES} ]; then
    echo "${RESULT_HEADER} too-large $(stat -L -c %s "$file")"
  else
    echo "${RESULT_HEADER} begin $size $(sha256sum <"$copy" | cut -c 1-64)"
    base64 <"$copy" | tr -d '\\n' | fold -w 8000
    printf '\\n%s\\n' "${RESULT_HEADER} end"
  fi
}
trap 'report; sleep 1; exit 0' TERM
umask 0
if [ "$via" = message ]; then mkdir -p "$(dirname "\${saved:-$file}")"; fi
if [ -n "$saved" ]; then true >>"$saved"; fi
case $mode in
  file) : >>"$file" ;;
  folder) mkdir -p ${SIDECAR_FOLDER}/${SHARED_PATH} ;;
  volume) [ -e $before ] || version >$before ;;
esac
: >${READY_FILE}
while :; do sleep 3600 & wait $!; done
`;
