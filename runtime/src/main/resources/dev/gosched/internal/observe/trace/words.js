// Steps and figures in plain words. A goroutine's name is never part of these.

/** @param {number} number */
const formatCount = (number) => number.toLocaleString("en-US");

/** @param {number} number @param {string} noun */
const plural = (number, noun) => `${formatCount(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @param {number} nanos @returns {[number, string]} */
function unitFor(nanos) {
  return nanos >= 1e9 ? [1e9, "s"] : nanos >= 1e6 ? [1e6, "ms"] : nanos >= 1e3 ? [1e3, "µs"] : [1, "ns"];
}

/** @param {number} nanos */
function formatDuration(nanos) {
  const [size, unit] = unitFor(nanos);
  return nanos === 0 ? "0" : `${Number((nanos / size).toPrecision(3))} ${unit}`;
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
    case Kind.HOG_QUEUE:
      return "the hogs' queue";
    case Kind.RUNNING:
      return `running on ${m} with ${p}`;
    case Kind.BLOCKED:
      return `blocked on ${m}, with no P`;
    case Kind.PREEMPTED:
      return `preempted on ${m}, with no P`;
    case Kind.WAITING:
      return `waiting: ${trace.why(step) || "unknown"}`;
    default:
      return "ended";
  }
}

/**
 * One step, for someone who is new to the scheduler.
 * @param {Trace} trace
 * @param {number} step
 * @param {number} actor the G that was on the step's M
 */
function narrate(trace, step, actor) {
  const [g, p, m] = [`G${trace.id[trace.g[step]]}`, `P${trace.p[step]}`, `M${trace.m[step]}`];
  const why = trace.why(step);
  const from = trace.previous[step] === NONE ? "a queue" : placeOf(trace, trace.previous[step]);
  if (why === "earlier") {
    const state = trace.kind[step] === Kind.ACQUIRE ? `${m} holds ${p}` : `${g} is ${placeOf(trace, step)}`;
    return `As the trace begins, ${state}.`;
  }
  switch (trace.kind[step]) {
    case Kind.RUNNING:
      if (why === "resumed") return `${g} has its turn again, and goes on where it stopped, on ${m} with ${p}.`;
      if (why === "returned") return `${g} is back from its blocking call, and goes on with ${p}.`;
      return `${m} takes ${g} from ${from} and runs it.`;
    case Kind.BLOCKED:
      return `${g} is in a call that blocks the whole thread ${m}. The two stay together until it returns.`;
    case Kind.PREEMPTED:
      return `${g} is preempted, since others are waiting. It keeps ${m}, has no P, and joins the hogs.`;
    case Kind.HOG_QUEUE:
      return `${g} gives way as it was asked to. It leaves ${m} and joins the hogs.`;
    case Kind.WAITING:
      return `${g} parks (${why || "unknown"}). It is in no queue now, and ${m} is free for another goroutine.`;
    case Kind.ENDED:
      return `${g} ends.`;
    case Kind.ACQUIRE:
      return `${m} acquires ${p}, and with it the right to run goroutines.`;
    case Kind.RELEASE:
      return actor === NONE ? `${m} lets ${p} go, to fall idle or to serve a hog.` : `${p} is taken from ${m}.`;
    case Kind.STEAL:
      return `${p} has run out of work, so ${m} steals from P${trace.detail[step]}.`;
    case Kind.HAND_OFF:
      return `${p} is handed off: another M can take it, so that its queue does not wait for ${m}.`;
    case Kind.ASK_TO_YIELD:
      return `${g} has used up its time slice, and sysmon asks it to give way.`;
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
    case "stolen":
      return `${p} steals ${g} from ${from}.`;
    case "slice ended":
      return `Goroutines that wake each other share one time slice. It is over, so ${g} goes to ${to}.`;
    default:
      return `${g} goes to ${to} (${why}).`;
  }
}
