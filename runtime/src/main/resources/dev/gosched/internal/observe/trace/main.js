// Loads the trace and wires the parts of the page together.

/** @param {Lanes} lanes */
function showHeader({ trace, arrows, ms }) {
  const { program, events, dropped, goroutines } = trace.data;
  document.title = `${program} · gosched trace`;
  byId("program").textContent = program;
  byId("counts").textContent = [
    formatDuration(trace.duration),
    plural(goroutines, "goroutine"),
    plural(trace.procs, "P"),
    plural(Object.keys(ms).length, "M"),
    plural(arrows.steal.length, "steal"),
    plural(arrows["hand-off"].length, "hand-off"),
    plural(arrows.preempt.length, "preemption"),
    plural(events, "event"),
  ].join(" · ");
  byId("dropped").hidden = dropped === 0;
  byId("dropped").textContent =
    `Dropped ${plural(dropped, "event")}: all figures are of the last ${formatDuration(trace.duration)}. ` +
    "--events or -Dgosched.trace.events keeps more.";
}

/** @param {string} view "summary" or "timeline" */
function showView(view) {
  document.body.dataset.view = view;
  for (const name of ["summary", "timeline"]) byId(`to-${name}`).ariaPressed = String(name === view);
}

/** @param {Focus} focus */
function listenToViews(focus) {
  byId("to-summary").onclick = () => showView("summary");
  byId("to-timeline").onclick = () => {
    showView("timeline");
    focus.goTo(focus.step, "stay");
  };
  byId("enlarge").onclick = () => (byId("enlarge").ariaPressed = String(document.body.classList.toggle("enlarged")));
  focus.addEventListener("follow", () => showView("timeline"));
  focus.addEventListener("zoom", () => showView("timeline"));
  focus.addEventListener("zoom", () => focus.span && byId("lanes").scrollIntoView({ block: "nearest" }));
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
  /** Takes the key from the browser if it is ours. Space is ours even on a button, which has Enter. */
  const claim = (/** @type {KeyboardEvent} */ event) => {
    const target = /** @type {Element} */ (event.target);
    if (target.matches("[type=search], [type=number], select")) return undefined;
    if (event.key === " " && target.matches("[type=checkbox]")) return undefined;
    if (event.key !== "Escape" && document.body.dataset.view !== "timeline") return undefined;
    const action = event.ctrlKey || event.metaKey || event.altKey ? undefined : actions[event.key.toLowerCase()];
    if (action) event.preventDefault();
    return action;
  };
  document.addEventListener("keydown", (event) => claim(event)?.());
  document.addEventListener("keyup", claim); // Firefox presses a button as Space comes up
}

async function start() {
  const trace = await Trace.load(JSON.parse(byId("data").textContent ?? ""));
  const lanes = new Lanes(trace);
  const times = new Times(trace);
  const focus = new Focus(trace.data.opening - 1);
  showHeader(lanes);
  listenToViews(focus);
  new Summary(times, focus);
  new LifePanel(times, lanes, focus);
  const timeline = new Timeline(lanes, focus);
  listenToKeys(timeline, new Replay(lanes, focus), focus);
  return { trace, lanes, times, focus, timeline };
}

/** Resolves once the summary is filled; for tests, and for questions asked in the console. */
const viewer = start();
viewer.catch((failure) => (byId("counts").textContent = `This trace cannot be read: ${failure}`));
