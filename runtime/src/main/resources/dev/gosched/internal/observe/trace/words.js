// Steps and figures in plain words. A name from the program is never part of a sentence.

/** @param {number} number */
const formatCount = (number) => number.toLocaleString("en-US");

/** @param {number} number @param {string} noun */
const plural = (number, noun) => `${formatCount(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @param {number} part */
const formatShare = (part) => (part > 0 && part < 0.001 ? "< 0.1%" : `${Number((100 * (part || 0)).toFixed(1))}%`);

/** @param {number} nanos @returns {[number, string]} */
function unitFor(nanos) {
  return nanos >= 1e9 ? [1e9, "s"] : nanos >= 1e6 ? [1e6, "ms"] : nanos >= 1e3 ? [1e3, "µs"] : [1, "ns"];
}

/** @param {number} nanos */
function formatDuration(nanos) {
  const [size, unit] = unitFor(nanos);
  return nanos === 0 ? "0" : `${Number((nanos / size).toPrecision(3)).toLocaleString("en-US")} ${unit}`;
}

/** A moment, with enough digits to tell it from one that is `precision` away. @param {number} nanos */
function formatTime(nanos, precision = 1000) {
  const [size, unit] = unitFor(Math.max(nanos, precision));
  return `${(nanos / size).toFixed(Math.max(0, Math.ceil(Math.log10(size / precision) - 1e-9)))} ${unit}`;
}

/** Where a step put its G. @param {Trace} trace @param {number} step */
function placeOf(trace, step) {
  const [p, m] = [`P${trace.p[step]}`, `M${trace.m[step]}`];
  switch (trace.kind[step]) {
    case Kind.RUN_NEXT:
      return `${p}'s runnext`;
    case Kind.LOCAL_QUEUE:
      return `${p}'s local queue`;
    case Kind.GLOBAL_QUEUE:
      return "the global queue";
    case Kind.PREEMPTED_QUEUE:
      return "the hogs' queue";
    case Kind.RUNNING:
      return `running on ${m} with ${p}`;
    case Kind.BLOCKED:
      return `blocked on ${m}`;
    case Kind.PREEMPTED:
      return `preempted on ${m}, with no P`;
    case Kind.WAITING:
      return `waiting: ${trace.why(step)}`;
    default:
      return "ended";
  }
}

/** @param {Trace} trace @param {number} step */
function lasting(trace, step) {
  const length = formatDuration(trace.end(step) - trace.time[step]);
  return trace.next[step] === NONE ? `for the last ${length} of the trace` : `for ${length}`;
}

/**
 * Who ended a stretch in which a G did not run. The name, if any, belongs after the words.
 * @param {Lanes} lanes @param {number} last the stretch's last move
 * @returns {{words: string, name?: string}}
 */
function endingOf(lanes, last) {
  const { trace } = lanes;
  const [kind, step] = [trace.kind[last], trace.next[last]];
  if (step === NONE) return { words: kind === Kind.WAITING ? "never woke" : "still so at the end" };
  if (kind === Kind.BLOCKED) return { words: "the call returned" };
  const named = (/** @type {string} */ words, /** @type {number} */ g) => ({
    words: `${words} G${trace.id[g]}`,
    name: trace.name(g),
  });
  if (trace.kind[step] === Kind.RUNNING) {
    const before = Lanes.latest(lanes.ps[trace.p[step]].stays, step - 1);
    const isBehind = before !== NONE && trace.end(before) > trace.time[last] && trace.g[before] !== trace.g[step];
    const taken = `P${trace.p[step]} took it`;
    return isBehind ? named(`${taken} after`, trace.g[before]) : { words: taken };
  }
  if (kind !== Kind.WAITING) return { words: `then ${placeOf(trace, step)}` };
  if (lanes.actor(step) !== NONE) return named("woken by", lanes.actor(step));
  if (trace.m[step] === NONE) return { words: "woken by the thread", name: trace.data.texts[trace.detail[step]] };
  const waker = trace.why(last).startsWith("sleep") ? "its timer" : "the scheduler";
  return { words: `woken by ${trace.why(last) === "IO wait" ? "the poller or a timeout" : waker}` };
}

/** @param {Lanes} lanes @param {number} step */
function narrateHandOff(lanes, step) {
  const { trace } = lanes;
  const [p, m, stay, taken] = [`P${trace.p[step]}`, `M${trace.m[step]}`, lanes.stayAt(step), lanes.nextHold(step)];
  const cause =
    stay === NONE
      ? `${m} is stuck between two goroutines`
      : `G${trace.id[trace.g[stay]]} blocks ${m} ${lasting(trace, stay)}`;
  if (taken === NONE) return `${p} is handed off, since ${cause}. No M needs ${p} again.`;
  const gets =
    trace.m[taken] === trace.m[step] ? `No other M needs it, and ${m} takes it back` : `M${trace.m[taken]} gets it`;
  return `${p} is handed off, since ${cause}. ${gets} ${formatDuration(trace.time[taken] - trace.time[step])} later.`;
}

/** One step, for someone who is new to the scheduler. @param {Lanes} lanes @param {number} step */
function narrate(lanes, step) {
  const { trace } = lanes;
  const actor = lanes.actor(step);
  const [g, p, m] = [`G${trace.id[trace.g[step]]}`, `P${trace.p[step]}`, `M${trace.m[step]}`];
  const why = trace.why(step);
  const from = trace.previous[step] === NONE ? "a queue" : placeOf(trace, trace.previous[step]);
  switch (trace.kind[step]) {
    case Kind.RUNNING:
      if (why === "resumed") return `${g} has its turn again, and goes on where it stopped, on ${m} with ${p}.`;
      if (why === "returned") return `${g} is back from its blocking call, and goes on with ${p}.`;
      return `${m} takes ${g} from ${from} and runs it.`;
    case Kind.BLOCKED:
      return `${g} is in a call that blocks the whole thread ${m}. The two stay together until it returns.`;
    case Kind.PREEMPTED:
      return `${g} is preempted, since others are waiting. It keeps ${m}, and goes without a P ${lasting(trace, step)}.`;
    case Kind.PREEMPTED_QUEUE:
      return `${g} gives way, since it was preempted. It leaves ${m} and joins the hogs.`;
    case Kind.WAITING:
      return `${g} parks (${why}). It is in no queue now, and ${m} is free for another goroutine.`;
    case Kind.ENDED:
      return `${g} ends.`;
    case Kind.ACQUIRE:
      return `${m} acquires ${p}, and with it the right to run goroutines.`;
    case Kind.RELEASE:
      return actor === NONE ? `${m} lets ${p} go, to fall idle or to serve a hog.` : `${p} is taken from ${m}.`;
    case Kind.STEAL:
      return `${m} steals ${plural(lanes.stolen.get(step) ?? 0, "goroutine")} from P${trace.detail[step]} for its own ${p}.`;
    case Kind.HAND_OFF:
      return narrateHandOff(lanes, step);
  }

  const to = placeOf(trace, step);
  const who = actor !== NONE ? `G${trace.id[actor]}` : trace.m[step] === NONE ? "A thread that is not an M" : m;
  switch (why) {
    case "spawned":
      return `${who} starts ${g}, which goes to ${to}.`;
    case "woken":
      if (who === m) return `${m} finds that ${g}'s wait is over, and puts it in ${to}.`;
      return `${who} wakes ${g}, which goes to ${to}.`;
    case "yielded":
      return `${g} yields, and goes to the back of ${to}.`;
    case "displaced":
      return `A newer goroutine has taken runnext, so ${g} goes to the back of ${to}.`;
    case "overflowed":
      return `A local queue is full, so ${g} spills into ${to}.`;
    case "shared":
      return `${p} takes its share of the global queue, which includes ${g}.`;
    case "deferred":
      return `Other work goes first, so ${g} waits in the backlog, which shows as part of the global queue.`;
    case "stolen":
      return `${p} steals ${g} from ${from}.`;
    case "slice ended":
      return `Goroutines that wake each other share one time slice. It is over, so ${g} goes to ${to}.`;
    default:
      return `${g} goes to ${to} (${why}).`;
  }
}
