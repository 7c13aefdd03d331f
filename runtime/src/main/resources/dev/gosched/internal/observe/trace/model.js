// The trace as columns of numbers, and the state of the scheduler after any step. Knows nothing of the page.

/** Mirrors Step.Kind. Those up to ENDED move a G, and name the place that it moves to. */
const Kind = Object.freeze({
  RUN_NEXT: 0,
  LOCAL_QUEUE: 1,
  GLOBAL_QUEUE: 2,
  PREEMPTED_QUEUE: 3,
  RUNNING: 4,
  BLOCKED: 5,
  PREEMPTED: 6,
  WAITING: 7,
  ENDED: 8,
  ACQUIRE: 9,
  RELEASE: 10,
  HAND_OFF: 11,
  STEAL: 12,
});

/** Stands for an absent step, G, P or M. */
const NONE = -1;

/**
 * @typedef {object} TraceData
 * @property {string} program
 * @property {number} procs
 * @property {number} duration
 * @property {number} events
 * @property {number} dropped
 * @property {number} goroutines
 * @property {number} steps
 * @property {number} opening how many of the first steps only give the state at the start
 * @property {string[]} texts
 * @property {string} numbers
 */

/**
 * The first index at which a test passes, given that it passes from there on.
 * @param {number} length
 * @param {(index: number) => boolean} passes
 */
function firstWhere(length, passes, low = 0) {
  let high = length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** @param {number} length @param {(index: number) => boolean} passes */
function indexesWhere(length, passes) {
  const indexes = new Int32Array(length);
  let count = 0;
  for (let i = 0; i < length; i++) if (passes(i)) indexes[count++] = i;
  return indexes.subarray(0, count);
}

/** A step is an index into the columns, and so is a G. Times are nanoseconds. */
class Trace {
  /** @param {TraceData} data */
  static async load(data) {
    const text = atob(data.numbers);
    const deflated = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) deflated[i] = text.charCodeAt(i);
    const inflated = new Blob([deflated]).stream().pipeThrough(new DecompressionStream("deflate"));
    return new Trace(data, new Uint8Array(await new Response(inflated).arrayBuffer()));
  }

  /** @param {TraceData} data @param {Uint8Array} bytes */
  constructor(data, bytes) {
    this.data = data;
    this.duration = Math.max(data.duration, 1);
    this.length = data.steps;
    /** Any that were in service during the trace. */
    this.procs = data.procs;

    this.id = new Float64Array(data.goroutines);
    this.nameIndex = new Int32Array(data.goroutines);
    this.originIndex = new Int32Array(data.goroutines);
    this.groupIndex = new Int32Array(data.goroutines);
    this.firstMove = new Int32Array(data.goroutines).fill(NONE);

    this.time = new Float64Array(this.length);
    this.kind = new Uint8Array(this.length);
    this.g = new Int32Array(this.length);
    this.p = new Int32Array(this.length);
    this.m = new Int32Array(this.length);
    this.whyIndex = new Int32Array(this.length);
    /** The victim of a steal. For a wake-up by a thread that is no M, the index of that thread's name. */
    this.detail = new Int32Array(this.length);
    /** The step that took the same G to its previous place, or gave the same P its previous owner or none. */
    this.previous = new Int32Array(this.length).fill(NONE);
    this.next = new Int32Array(this.length).fill(NONE);

    this.#decode(bytes);
    this.#link();
  }

  /** @param {Uint8Array} bytes */
  #decode(bytes) {
    let at = 0;
    const readRest = (/** @type {number} */ value) => {
      for (let scale = 0x80; bytes[at - 1] >= 0x80; scale *= 0x80) value += (bytes[at++] & 0x7f) * scale;
      return value;
    };
    // Most numbers are one byte, and this much is small enough to be inlined.
    const read = () => (bytes[at] < 0x80 ? bytes[at++] : readRest(bytes[at++] & 0x7f));
    for (let g = 0; g < this.id.length; g++) {
      this.id[g] = read();
      this.nameIndex[g] = read();
      this.originIndex[g] = read();
      this.groupIndex[g] = read();
    }
    for (let step = 0, time = 0; step < this.length; step++) {
      this.time[step] = time += read();
      this.kind[step] = read();
      this.g[step] = read() - 1;
      this.p[step] = read() - 1;
      this.m[step] = read() - 1;
      this.whyIndex[step] = read();
      this.detail[step] = read();
      if (this.p[step] >= this.procs) this.procs = this.p[step] + 1;
    }
  }

  #link() {
    const lastOfG = new Int32Array(this.id.length).fill(NONE);
    /** @type {number[]} */
    const lastOfP = [];
    for (let step = 0; step < this.length; step++) {
      let previous = NONE;
      if (this.kind[step] <= Kind.ENDED) {
        previous = lastOfG[this.g[step]];
        lastOfG[this.g[step]] = step;
        if (previous === NONE) this.firstMove[this.g[step]] = step;
      } else if (this.kind[step] <= Kind.HAND_OFF) {
        previous = lastOfP[this.p[step]] ?? NONE;
        lastOfP[this.p[step]] = step;
      }
      this.previous[step] = previous;
      if (previous !== NONE) this.next[previous] = step;
    }
  }

  /** @param {number} g */
  name(g) {
    return this.data.texts[this.nameIndex[g]];
  }

  /** @param {number} step */
  why(step) {
    return this.data.texts[this.whyIndex[step]];
  }

  /** Whether a step only tells how things stood as the trace begins. @param {number} step */
  isOpening(step) {
    return step < this.data.opening;
  }

  /** When the G left the place, or the P the M, that a step gave it. @param {number} step */
  end(step) {
    return this.next[step] === NONE ? this.duration : this.time[this.next[step]];
  }

  /** The last step at or before a time. @param {number} time */
  stepAt(time) {
    return firstWhere(this.length, (step) => this.time[step] > time) - 1;
  }

  /** @param {number} g */
  movesOf(g) {
    const moves = [];
    for (let step = this.firstMove[g]; step !== NONE; step = this.next[step]) moves.push(step);
    return moves;
  }

  /** @param {number} step */
  isPreemption(step) {
    const kind = this.kind[step];
    if (this.isOpening(step)) return false;
    if (kind === Kind.PREEMPTED) return true;
    return kind === Kind.PREEMPTED_QUEUE && this.kind[this.previous[step]] !== Kind.PREEMPTED;
  }

  /**
   * The steps that are in force once a step has been taken, oldest first: one for each live G, and one for each P that
   * has an M. Steps that joined a queue are thus in that queue's order.
   * @param {number} last
   */
  stateAfter(last) {
    const inForce = [];
    for (let step = 0; step <= last; step++) {
      const next = this.next[step];
      if (next !== NONE && next <= last) continue;
      if (this.kind[step] < Kind.ENDED || this.kind[step] === Kind.ACQUIRE) inForce.push(step);
    }
    return inForce;
  }
}
