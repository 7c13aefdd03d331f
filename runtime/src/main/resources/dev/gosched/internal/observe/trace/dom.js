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

/** @param {string} label @param {() => void} action */
function button(label, action) {
  const made = element("button", "", label);
  made.onclick = action;
  return made;
}

/** @param {Trace} trace @param {number} g */
const titleOfG = (trace, g) => [`G${trace.id[g]} `, nameElement(trace.name(g))];

/** @param {string} color */
function dot(color) {
  const made = element("span", "dot");
  made.style.background = color;
  return made;
}

/** @param {number[]} times by phase */
function sharesBar(times) {
  const parts = PHASES.map(({ color }, i) => {
    const part = element("div", "");
    Object.assign(part.style, { flex: `${times[i]} 0 0`, background: `var(--${color})` });
    return part;
  });
  return element("div", "shares", ...parts);
}

/** What the parts of the page share: the step that the replay has reached, and the chosen G. */
class Focus extends EventTarget {
  g = NONE;
  /** The times that a zoom should show, if more than the step's surroundings. @type {[number, number] | undefined} */
  span;

  /** @param {number} first the step after which the trace begins */
  constructor(first) {
    super();
    this.first = this.step = first;
  }

  /**
   * @param {number} step
   * @param {"stay" | "follow" | "zoom"} view what the timeline should do about it
   * @param {[number, number]} [span]
   */
  goTo(step, view = "follow", span) {
    this.step = Math.max(step, this.first);
    this.span = span;
    this.dispatchEvent(new Event("change"));
    this.dispatchEvent(new Event(view));
  }

  /** @param {Trace} trace @param {Stretch} stretch */
  zoomTo(trace, { first, last }) {
    this.goTo(first, "zoom", [trace.time[first], trace.end(last)]);
  }

  /** @param {number} g */
  choose(g) {
    this.g = g;
    this.dispatchEvent(new Event("choose"));
    this.dispatchEvent(new Event("change"));
  }
}
