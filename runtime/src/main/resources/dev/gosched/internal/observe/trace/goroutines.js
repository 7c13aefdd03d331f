// The side panel: a list of goroutines, or the life of the chosen one.

class GoroutinePanel {
  static MAX_ROWS = 100;

  /** The chosen G's moves. @type {number[]} */
  #moves = [];

  /** @param {Trace} trace @param {Focus} focus */
  constructor(trace, focus) {
    this.trace = trace;
    this.focus = focus;

    /** For each phase, the time that each G spent in it. */
    this.times = PHASES.map(() => new Float64Array(trace.id.length));
    for (let step = 0; step < trace.length; step++) {
      const phase = PHASE_OF[trace.kind[step]];
      if (phase !== NONE) this.times[phase][trace.g[step]] += trace.end(step) - trace.time[step];
    }

    byId("search").oninput = byId("show-all").onclick = () => focus.choose(NONE);
    focus.addEventListener("choose", () => this.#showChoice());
    focus.addEventListener("change", () => this.#showLife());
    this.#showChoice();
  }

  #showChoice() {
    const { g } = this.focus;
    byId("show-all").hidden = g === NONE;
    byId("goroutines").scrollTop = 0;
    this.#moves = g === NONE ? [] : this.trace.movesOf(g);
    if (g === NONE) this.#showList();
  }

  /** Those that match the search and ran longest. */
  #showList() {
    const { trace } = this;
    const [running, queued, preempted] = this.times;
    const query = inputById("search").value.trim().toLowerCase();
    const id = /^g?\d+$/.test(query) ? Number(query.replace("g", "")) : NONE;
    const matching = trace.data.texts.map((text) => text.toLowerCase().includes(query));
    /** @type {number[]} */
    const top = [];
    let matches = 0;
    const rank = (/** @type {number} */ g) => (trace.id[g] === id ? Infinity : running[g]);
    for (let g = 0; g < trace.id.length; g++) {
      if (trace.id[g] !== id && !matching[trace.nameIndex[g]]) continue;
      matches++;
      if (top.length === GoroutinePanel.MAX_ROWS && rank(g) <= rank(top[top.length - 1])) continue;
      const place = firstWhere(top.length, (i) => rank(top[i]) < rank(g));
      top.splice(place, 0, g);
      top.length = Math.min(top.length, GoroutinePanel.MAX_ROWS);
    }
    const rows = top.map((g) => {
      const title = [this.#dot(colorOfG(g)), `G${trace.id[g]} `, nameElement(trace.name(g))];
      const figures = [running[g], queued[g] + preempted[g]].map(formatDuration);
      return this.#row(title, figures, () => this.focus.choose(g));
    });
    const which = matches > top.length ? `${top.length} busiest of ` : "";
    byId("goroutines").replaceChildren(this.#table([which + plural(matches, "goroutine"), "ran", "queued"], rows));
  }

  /** Lists the moves around the replay's step. */
  #showLife() {
    const { trace, focus } = this;
    const { g } = focus;
    if (g === NONE) return;
    const moves = this.#moves;
    const current = firstWhere(moves.length, (i) => moves[i] > focus.step) - 1;
    const first = Math.max(0, Math.min(current - 3, moves.length - GoroutinePanel.MAX_ROWS));
    const rows = moves.slice(first, first + GoroutinePanel.MAX_ROWS).map((step) => {
      const phase = PHASES[PHASE_OF[trace.kind[step]]];
      const cause = trace.kind[step] <= Kind.GLOBAL_QUEUE ? `${trace.why(step)}: ` : "";
      const what = [this.#dot(`var(--${phase?.color ?? "text"})`), cause + placeOf(trace, step)];
      const figures = [formatTime(trace.time[step]), phase ? formatDuration(trace.end(step) - trace.time[step]) : ""];
      const row = this.#row(what, figures, () => focus.goTo(step));
      row.title = cause + placeOf(trace, step);
      row.classList.toggle("current", step === moves[current]);
      return row;
    });
    const which = rows.length < moves.length ? `${formatCount(first + 1)}–${formatCount(first + rows.length)} of ` : "";
    byId("goroutines").replaceChildren(
      element("h2", "", `G${trace.id[g]} `, nameElement(trace.name(g))),
      ...this.#shares(g),
      this.#table([which + plural(moves.length, "move"), "at", "for"], rows),
    );
  }

  /** @param {number} g */
  #shares(g) {
    const phases = PHASES.map((phase, i) => ({ ...phase, time: this.times[i][g] })).filter(({ time }) => time > 0);
    const parts = phases.map(({ color, time }) => {
      const part = element("div", "");
      Object.assign(part.style, { flex: String(time), background: `var(--${color})` });
      return part;
    });
    const keys = phases.map(({ name, color, time }) =>
      element("span", "", this.#dot(`var(--${color})`), `${name} ${formatDuration(time)}`),
    );
    return [element("div", "shares", ...parts), element("div", "legend", ...keys)];
  }

  /** @param {string[]} headings @param {HTMLElement[]} rows */
  #table(headings, rows) {
    const cells = headings.map((heading, i) => element("th", i === 0 ? "wide" : "", heading));
    return element("table", "", element("thead", "", element("tr", "", ...cells)), element("tbody", "", ...rows));
  }

  /** @param {(Node | string)[]} title @param {string[]} figures @param {() => void} action */
  #row(title, figures, action) {
    const row = element("tr", "", element("td", "wide", ...title), ...figures.map((text) => element("td", "", text)));
    row.tabIndex = 0;
    row.onclick = action;
    row.addEventListener("keydown", (event) => event.key === "Enter" && action());
    return row;
  }

  /** @param {string} color */
  #dot(color) {
    const dot = element("span", "dot");
    dot.style.background = color;
    return dot;
  }
}
