import { MAX_SIDECAR_RESULT_BYTES, RESULT_HEADER } from '../../objects/result-encoding.ts';

export const SIDECAR_FOLDER = '/kjob';
/** Where the shared file or folder is, in the sidecar's own volume. */
export const SHARED_PATH = 'shared';
export const READY_FILE = `${SIDECAR_FOLDER}/ready`;

/**
 * POSIX sh, for busybox. `$1` is the result file. `$2` is `file` where the program gets that file mounted: it must
 * then exist beforehand, so an empty one counts as missing.
 *
 * The copy keeps size, checksum and content in step. Long lines keep the log under the 10 MiB at which the kubelet
 * rotates it. The last `sleep` is for runtimes that drop unread output when a container exits.
 */
export const RESULT_SCRIPT = `file=$1 mode=$2 copy=${SIDECAR_FOLDER}/copy
report() {
  if [ ! -f "$file" ] || [ ! -r "$file" ] || { [ "$mode" = file ] && [ ! -s "$file" ]; }; then
    echo "${RESULT_HEADER} missing"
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
if [ "$mode" = file ]; then : >>"$file"; else mkdir -p ${SIDECAR_FOLDER}/${SHARED_PATH}; fi
: >${READY_FILE}
while :; do sleep 3600 & wait $!; done
`;
