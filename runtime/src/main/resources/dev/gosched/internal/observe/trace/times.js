// Where the time went: for each goroutine, and summed over any grouping of them. Knows nothing of the page.

/** What a G's life is divided into. Each color is a variable of page.css. */
const PHASES = [
  { name: "running", means: "on a P", color: "running", kinds: [Kind.RUNNING] },
  {
    name: "queued",
    means: "waiting for a P",
    color: "depth",
    kinds: [Kind.RUN_NEXT, Kind.LOCAL_QUEUE, Kind.GLOBAL_QUEUE],
  },
  { name: "preempted", means: "stopped for others", color: "preempt", kinds: [Kind.PREEMPTED_QUEUE, Kind.PREEMPTED] },
  { name: "blocked", means: "in a call that holds its M", color: "hand-off", kinds: [Kind.BLOCKED] },
  { name: "waiting", means: "parked until woken", color: "waiting", kinds: [Kind.WAITING] },
];

/** Indexes of PHASES. */
const Phase = Object.freeze({ RUNNING: 0, QUEUED: 1, PREEMPTED: 2, BLOCKED: 3, WAITING: 4 });

/** By kind, the index of its phase. */
const PHASE_OF = Object.values(Kind).map((kind) => PHASES.findIndex((phase) => phase.kinds.some((k) => k === kind)));

/** @typedef {{name: string, values: Float64Array, isCount?: boolean}} Column A figure for each row. */

/** @typedef {{first: number, last: number, length: number}} Stretch A G's consecutive moves within one phase. */

/** @param {Float64Array} values */
function sum(values) {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i];
  return total;
}

/**
 * The first rows by descending value, ties in their own order. It spares a million rows a sort with a comparator.
 * @param {Int32Array} rows @param {number} count @param {(row: number) => number} valueOf
 */
function greatest(rows, count, valueOf) {
  const values = new Float64Array(rows.length);
  for (let i = 0; i < rows.length; i++) values[i] = valueOf(rows[i]);
  const least = values.slice().sort()[Math.max(0, rows.length - count)];
  const [above, tied] = /** @type {number[][]} */ ([[], []]);
  for (let i = 0; i < rows.length; i++) {
    if (values[i] > least) above.push(i);
    else if (values[i] === least && tied.length < count) tied.push(i);
  }
  above.sort((a, b) => values[b] - values[a]);
  return [...above, ...tied].slice(0, count).map((i) => rows[i]);
}

class Times {
  /** @param {Trace} trace */
  constructor(trace) {
    this.trace = trace;
    const column = (/** @type {string} */ name) => ({ name, values: new Float64Array(trace.id.length) });
    /** From its start, or that of the trace, to its end, or that of the trace. */
    this.life = column("life");
    this.phases = PHASES.map(({ name }) => column(name));
    /** The length of the wait that it was still in at the end, which is never 0 if there is one. */
    this.neverWoke = column("never woke");
    /** For each phase, the longest stretch of any G. @type {Stretch[]} */
    this.longest = PHASES.map(() => ({ first: NONE, last: NONE, length: 0 }));

    /** @type {Map<number, Column>} */
    const reasons = new Map();
    const firstOfStretch = new Int32Array(trace.id.length);
    for (let step = 0; step < trace.length; step++) {
      if (trace.kind[step] > Kind.ENDED) continue;
      const g = trace.g[step];
      const phase = PHASE_OF[trace.kind[step]];
      const previous = trace.previous[step];
      const end = phase === NONE ? trace.time[step] : trace.end(step);
      if (trace.next[step] === NONE) this.life.values[g] = end - trace.time[trace.firstMove[g]];
      if (phase === NONE) continue;

      const time = end - trace.time[step];
      this.phases[phase].values[g] += time;
      if (previous === NONE || PHASE_OF[trace.kind[previous]] !== phase) firstOfStretch[g] = step;
      const length = end - trace.time[firstOfStretch[g]];
      if (length > this.longest[phase].length) this.longest[phase] = { first: firstOfStretch[g], last: step, length };
      if (phase !== Phase.WAITING) continue;

      let reason = reasons.get(trace.whyIndex[step]);
      if (!reason) reasons.set(trace.whyIndex[step], (reason = column(trace.why(step))));
      reason.values[g] += time;
      if (trace.next[step] === NONE) this.neverWoke.values[g] = Math.max(time, 1);
    }
    /** The parts of the waiting time, the greatest first. */
    this.reasons = [...reasons.values()]
      .map((reason) => ({ ...reason, total: sum(reason.values) }))
      .sort((a, b) => b.total - a.total);
  }

  /** Those for a table of goroutines. @returns {Column[]} */
  columns() {
    return [this.life, this.neverWoke, ...this.phases, ...this.reasons];
  }

  /**
   * The columns summed over the Gs that share a text. A row is the index of that text.
   * @param {Int32Array} textOf by G
   */
  groupedBy(textOf) {
    const texts = this.trace.data.texts.length;
    const members = new Float64Array(texts);
    for (let g = 0; g < textOf.length; g++) members[textOf[g]]++;
    /** @type {Column[]} */
    const sums = this.columns().map((column) => {
      const [values, isCount] = [new Float64Array(texts), column === this.neverWoke];
      for (let g = 0; g < textOf.length; g++) {
        values[textOf[g]] += isCount ? Math.sign(column.values[g]) : column.values[g];
      }
      return { name: column.name, values, isCount };
    });
    const rows = indexesWhere(texts, (text) => members[text] > 0);
    return { rows, columns: [{ name: "goroutines", values: members, isCount: true }, ...sums] };
  }

  /** The stretches in which a G did not run, the longest first. @param {number[]} moves all of that G's */
  waitsAmong(moves) {
    const { trace } = this;
    /** @type {Stretch[]} */
    const waits = [];
    for (const step of moves) {
      const phase = PHASE_OF[trace.kind[step]];
      if (phase === NONE || phase === Phase.RUNNING) continue;
      const continues = PHASE_OF[trace.kind[trace.previous[step]]] === phase;
      const first = (continues ? waits.pop()?.first : undefined) ?? step;
      waits.push({ first, last: step, length: trace.end(step) - trace.time[first] });
    }
    return waits.sort((a, b) => b.length - a.length);
  }
}
