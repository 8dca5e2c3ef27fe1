/** kjob's own exit codes. A container can return the same numbers; `exitCodeSource` tells the two apart. */
export const EXIT = {
  success: 0,
  failed: 1,
  unknown: 123,
  timedOut: 124,
  refused: 125,
  cannotStart: 126,
  interrupted: 130,
  brokenPipe: 141,
  terminated: 143,
} as const;
