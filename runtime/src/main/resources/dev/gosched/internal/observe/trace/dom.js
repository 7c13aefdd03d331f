// Building blocks of the page. Text gets in only as text nodes, so no name is ever parsed as markup.

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @param {string} tag @param {string} className @param {...(Node | string)} children */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** Isolated, so that a name's writing direction cannot rearrange what is around it. @param {string} name */
const nameElement = (name) => element("bdi", "", name);

// Light enough for dark text in either theme. Red and orange are left to preemption and hand-off.
const HUES = [212, 150, 48, 268, 184, 92, 304, 238];
const G_COLORS = ["66% 75%", "48% 84%"].flatMap((tone) => HUES.map((hue) => `hsl(${hue} ${tone})`));

/** @param {number} g */
const colorOfG = (g) => G_COLORS[g % G_COLORS.length];

/** What a G's time is divided into. Each color is a variable of page.css. */
const PHASES = [
  { name: "running", color: "running", kinds: [Kind.RUNNING] },
  { name: "queued", color: "depth", kinds: [Kind.RUN_NEXT, Kind.LOCAL_QUEUE, Kind.GLOBAL_QUEUE] },
  { name: "preempted", color: "preempt", kinds: [Kind.HOG_QUEUE, Kind.PREEMPTED] },
  { name: "blocked", color: "hand-off", kinds: [Kind.BLOCKED] },
  { name: "waiting", color: "waiting", kinds: [Kind.WAITING] },
];

/** By kind, the index of its phase. */
const PHASE_OF = Object.values(Kind).map((kind) => PHASES.findIndex((phase) => phase.kinds.some((k) => k === kind)));

/** What the parts of the page share: the step that the replay has reached, and the chosen G. */
class Focus extends EventTarget {
  step = NONE;
  g = NONE;

  /** @param {number} step @param {"stay" | "follow" | "zoom"} view what the timeline should do about it */
  goTo(step, view = "follow") {
    this.step = step;
    this.dispatchEvent(new Event("change"));
    this.dispatchEvent(new Event(view));
  }

  /** @param {number} g */
  choose(g) {
    this.g = g;
    this.dispatchEvent(new Event("choose"));
    this.dispatchEvent(new Event("change"));
  }
}
