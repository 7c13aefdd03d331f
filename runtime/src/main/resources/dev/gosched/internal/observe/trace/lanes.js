// Sorts the steps into the rows and arrows of the timeline, so that drawing costs by the pixel and not by the step.

/** A row of spans. Each list holds, in order, steps whose spans do not overlap. */
class SpanLane {
  /** Steps that put a G here. @type {number[]} */
  stays = [];
  /** Steps at which an M acquired a P. @type {number[]} */
  holds = [];
  /** Where it is in the pane, in pixels. */
  top = 0;

  /** @param {string} title @param {"p" | "m" | "g" | "outside"} subject */
  constructor(title, subject) {
    this.title = title;
    this.subject = subject;
  }
}

/** A row that shows the depth of a queue. */
class DepthLane {
  static BLOCK = 64;

  /** @type {number[]} */
  times = [];
  /** @type {number[]} */
  depths = [];
  /** The greatest depth in each block of changes. @type {number[]} */
  peaks = [];
  depth = 0;
  top = 0;

  /** @param {string} title */
  constructor(title) {
    this.title = title;
  }

  /** @param {number} time @param {number} change */
  add(time, change) {
    this.depth += change;
    const block = Math.floor(this.times.length / DepthLane.BLOCK);
    this.peaks[block] = Math.max(this.peaks[block] ?? 0, this.depth);
    this.times.push(time);
    this.depths.push(this.depth);
  }

  /** The number of changes up to a time. @param {number} time */
  changesBy(time, atLeast = 0) {
    return firstWhere(this.times.length, (i) => this.times[i] > time, atLeast);
  }

  /** The greatest depth from just after `from` changes to just after `to`. @param {number} from @param {number} to */
  peak(from, to) {
    let peak = from > 0 ? this.depths[from - 1] : 0;
    for (let i = from; i < to;) {
      const wholeBlock = i % DepthLane.BLOCK === 0 && i + DepthLane.BLOCK <= to;
      peak = Math.max(peak, wholeBlock ? this.peaks[i / DepthLane.BLOCK] : this.depths[i]);
      i += wholeBlock ? DepthLane.BLOCK : 1;
    }
    return peak;
  }
}

/** @typedef {{from: SpanLane, start: number, to: SpanLane, end: number}} Arrow */

class Lanes {
  /** By number. @type {SpanLane[]} */
  ps = [];
  /** By number; sparse. @type {SpanLane[]} */
  ms = [];
  /** @type {DepthLane[]} */
  localQueues = [];
  globalQueue = new DepthLane("global queue");
  hogQueue = new DepthLane("hogs");
  outside = new SpanLane("other threads", "outside");

  /** The steps at which arrows of each kind begin. @type {Record<string, number[]>} */
  arrows = { wake: [], steal: [], "hand-off": [], preempt: [] };

  /** For each steal, how many Gs it took. @type {Map<number, number>} */
  stolen = new Map();
  /** By M, its latest steal. @type {number[]} */
  #lastSteal = [];
  /** For each move into a blocking call, when its M lost the P. @type {Map<number, number>} */
  #lostP = new Map();

  /** @param {Trace} trace */
  constructor(trace) {
    this.trace = trace;
    for (let p = 0; p < trace.procs; p++) this.#addP(p);
    for (let step = 0; step < trace.length; step++) this.#add(step);
  }

  /** @param {number} step */
  #add(step) {
    const { trace } = this;
    const kind = trace.kind[step];
    const p = trace.p[step];
    const m = trace.m[step];
    if (m !== NONE) this.ms[m] ??= new SpanLane(`M${m}`, "m");

    if (kind <= Kind.ENDED) {
      const left = this.#queueOf(trace.previous[step]);
      const joined = this.#queueOf(step);
      if (left !== joined) {
        left?.add(trace.time[step], -1);
        joined?.add(trace.time[step], 1);
      }
    }
    if (kind <= Kind.GLOBAL_QUEUE) {
      const why = trace.why(step);
      if (why === "woken") this.arrows.wake.push(step);
      if (why === "stolen") this.stolen.set(this.#lastSteal[m], (this.stolen.get(this.#lastSteal[m]) ?? 0) + 1);
    } else if (kind >= Kind.RUNNING && kind <= Kind.PREEMPTED) {
      this.ms[m].stays.push(step);
      if (kind !== Kind.PREEMPTED && p !== NONE) this.ps[p].stays.push(step);
    } else if (kind === Kind.ACQUIRE) {
      this.ps[p].holds.push(step);
      this.ms[m].holds.push(step);
    } else if (kind === Kind.STEAL) {
      this.#addP(trace.detail[step]);
      this.arrows.steal.push(step);
      this.#lastSteal[m] = step;
    } else if (kind === Kind.HAND_OFF || kind === Kind.RELEASE) {
      if (kind === Kind.HAND_OFF) this.arrows["hand-off"].push(step);
      if (trace.g[step] !== NONE) this.#lostP.set(this.stayAt(step), trace.time[step]);
    }
    if (trace.isPreemption(step)) this.arrows.preempt.push(step);
  }

  /** @param {number} p */
  #addP(p) {
    this.ps[p] ??= new SpanLane(`P${p}`, "p");
    this.localQueues[p] ??= new DepthLane(`P${p} queue`);
  }

  /** @param {number} step */
  #queueOf(step) {
    if (step === NONE) return undefined;
    const kind = this.trace.kind[step];
    if (kind <= Kind.LOCAL_QUEUE) return this.localQueues[this.trace.p[step]];
    if (kind === Kind.GLOBAL_QUEUE) return this.globalQueue;
    return kind === Kind.PREEMPTED_QUEUE || kind === Kind.PREEMPTED ? this.hogQueue : undefined;
  }

  /** The last of some steps that is not after another, or NONE. @param {number[]} steps @param {number} step */
  static latest(steps, step) {
    return steps[firstWhere(steps.length, (i) => steps[i] > step) - 1] ?? NONE;
  }

  /** The first of some steps that is after another, or NONE. @param {number[]} steps @param {number} step */
  static following(steps, step) {
    return steps[firstWhere(steps.length, (i) => steps[i] > step)] ?? NONE;
  }

  /** The step among a lane's stays or holds that is in force at another. @param {number[]} steps @param {number} step */
  inForce(steps, step) {
    const latest = Lanes.latest(steps, step);
    return latest !== NONE && (this.trace.next[latest] === NONE || this.trace.next[latest] >= step) ? latest : NONE;
  }

  /**
   * Where a step's span ends in a lane. A blocked G leaves its P before it leaves its M.
   * @param {SpanLane} lane @param {number} step
   */
  end(lane, step) {
    const isLeftEarly = lane.subject === "p" && this.trace.kind[step] === Kind.BLOCKED;
    return (isLeftEarly ? this.#lostP.get(step) : undefined) ?? this.trace.end(step);
  }

  /** The move that had put a G on a step's M, or NONE. @param {number} step */
  stayAt(step) {
    return this.inForce(this.ms[this.trace.m[step]]?.stays ?? [], step);
  }

  /** The G that was on a step's M, or NONE. @param {number} step */
  actor(step) {
    return this.trace.g[this.stayAt(step)] ?? NONE;
  }

  /** The step at which an M next acquired a step's P, or NONE. @param {number} step */
  nextHold(step) {
    return Lanes.following(this.ps[this.trace.p[step]]?.holds ?? [], step);
  }

  /** The rows in which a step shows, the most telling last. @param {number} step */
  rowsOf(step) {
    const { trace } = this;
    const [kind, p, m] = [trace.kind[step], this.ps[trace.p[step]], this.ms[trace.m[step]]];
    if (kind === Kind.STEAL) return [this.ps[trace.detail[step]], p];
    if (kind === Kind.HAND_OFF || trace.isPreemption(step)) return [this.ms[trace.m[this.nextHold(step)]] ?? m, m];
    return [p ?? m].filter(Boolean);
  }

  /**
   * A steal goes from victim to thief, a wake-up from the waker to where the G then ran, and a hand-off or preemption
   * from the M that lost a P to the M that got it.
   * @param {number} step
   * @returns {Arrow | undefined}
   */
  arrow(step) {
    const { trace } = this;
    const start = trace.time[step];
    const machine = this.ms[trace.m[step]] ?? this.outside;
    if (trace.kind[step] === Kind.STEAL) {
      return { from: this.ps[trace.detail[step]], start, to: this.ps[trace.p[step]], end: start };
    }
    if (trace.kind[step] <= Kind.GLOBAL_QUEUE) {
      let run = step;
      while (run !== NONE && trace.kind[run] !== Kind.RUNNING) run = trace.next[run];
      if (run === NONE) return undefined;
      const hold = this.inForce(machine.holds, step);
      const from = hold === NONE ? machine : this.ps[trace.p[hold]];
      return { from, start, to: this.ps[trace.p[run]], end: trace.time[run] };
    }
    const taken = this.nextHold(step);
    if (taken === NONE) return { from: machine, start, to: machine, end: start };
    return { from: machine, start, to: this.ms[trace.m[taken]], end: trace.time[taken] };
  }
}
