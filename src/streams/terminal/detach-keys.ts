const CTRL_P = 0x10;
const CTRL_Q = 0x11;

/** Finds Ctrl-P Ctrl-Q. As in Docker, a Ctrl-P is held back until the next key. */
export class DetachKeys {
  #isHolding = false;

  /** `keys` are for the program. They leave out all that follows the two keys. */
  read(typed: Buffer): { keys: Buffer; detaches: boolean } {
    const all = this.#isHolding ? Buffer.concat([Buffer.of(CTRL_P), typed]) : typed;
    const at = all.indexOf(Buffer.of(CTRL_P, CTRL_Q));
    this.#isHolding = at < 0 && all.at(-1) === CTRL_P;
    if (at >= 0) return { keys: all.subarray(0, at), detaches: true };
    return { keys: this.#isHolding ? all.subarray(0, -1) : all, detaches: false };
  }
}
