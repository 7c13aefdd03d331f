// Loads the trace and wires the parts of the page together.

/** @param {Lanes} lanes */
function showSummary({ trace, arrows, ps, ms }) {
  const { program, events, dropped, goroutines } = trace.data;
  document.title = `${program} · gosched trace`;
  byId("program").textContent = program;
  byId("summary").textContent = [
    formatDuration(trace.duration),
    plural(goroutines, "goroutine"),
    plural(Object.keys(ps).length, "P"),
    plural(Object.keys(ms).length, "M"),
    plural(arrows.steal.length, "steal"),
    plural(arrows["hand-off"].length, "hand-off"),
    plural(arrows.preempt.length, "preemption"),
    plural(events, "event"),
  ].join(" · ");
  byId("dropped").hidden = dropped === 0;
  byId("dropped").textContent =
    `Dropped ${plural(dropped, "event")}: this is the end of the run, and queues may have been deeper than shown. ` +
    "-Dgosched.trace.events=N keeps more.";
}

/** @param {Timeline} timeline @param {Replay} replay @param {Focus} focus */
function listenToKeys(timeline, replay, focus) {
  /** @type {Record<string, () => void>} */
  const actions = {
    w: () => timeline.zoom(0.7),
    s: () => timeline.zoom(1 / 0.7),
    a: () => timeline.pan(-80),
    d: () => timeline.pan(80),
    f: () => timeline.fit(),
    arrowleft: () => replay.move(-1),
    arrowright: () => replay.move(1),
    " ": () => replay.toggle(),
    escape: () => focus.choose(NONE),
  };
  document.addEventListener("keydown", (event) => {
    const action = actions[event.key.toLowerCase()];
    const target = /** @type {Element} */ (event.target);
    const isTargets = target.id === "search" || (event.key === " " && target.matches("button, [type=checkbox]"));
    if (!action || isTargets || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}

async function start() {
  const trace = await Trace.load(JSON.parse(byId("data").textContent ?? ""));
  const lanes = new Lanes(trace);
  const focus = new Focus();
  showSummary(lanes);
  const timeline = new Timeline(lanes, focus);
  const replay = new Replay(lanes, focus);
  new GoroutinePanel(trace, focus);
  listenToKeys(timeline, replay, focus);
  timeline.draw();
  return { trace, lanes, focus, timeline };
}

/** Resolves once the page is drawn; for tests, and for questions asked in the console. */
const viewer = start();
viewer.catch((failure) => (byId("summary").textContent = `This trace cannot be read: ${failure}`));
