// The side panel: the life of the chosen goroutine.

class LifePanel {
  static WAITS = 8;
  static MOVE_ROWS = 100;

  /** The chosen G's moves. @type {number[]} */
  #moves = [];
  #shown = NONE;
  #table = new PagedTable(byId("moves"), LifePanel.MOVE_ROWS);

  /** @param {Times} times @param {Lanes} lanes @param {Focus} focus */
  constructor(times, lanes, focus) {
    this.times = times;
    this.lanes = lanes;
    this.trace = times.trace;
    this.focus = focus;
    this.#table.head.append(headingRow(["move", "at", "for"]));
    byId("drop-choice").onclick = () => focus.choose(NONE);
    focus.addEventListener("choose", () => this.#show(focus.g));
    focus.addEventListener("change", () => this.#markCurrentMove());
  }

  /** @param {number} g */
  #show(g) {
    if (g === this.#shown) return;
    const { trace, times } = this;
    this.#shown = g;
    byId("help").hidden = g !== NONE;
    byId("life").hidden = g === NONE;
    this.#moves = g === NONE ? [] : trace.movesOf(g);
    if (g === NONE) return;

    const { texts } = trace.data;
    byId("life-title").replaceChildren(...titleOfG(trace, g));
    byId("life-facts").replaceChildren(
      `Lived ${formatDuration(times.life.values[g])} in the trace. From `,
      nameElement(texts[trace.originIndex[g]]),
      ", in the CPU group ",
      nameElement(texts[trace.groupIndex[g]]),
      ".",
    );
    byId("life-times").replaceChildren(...this.#shares(g));
    const waits = times.waitsAmong(this.#moves).slice(0, LifePanel.WAITS);
    byId("waits").replaceChildren(...waits.map((wait) => this.#waitRow(wait)));
    this.#table.fill(this.#moves.length, (from, to) => this.#moves.slice(from, to).map((step) => this.#moveRow(step)));
    byId("panel").scrollTop = 0;
  }

  /** @param {number} g */
  #shares(g) {
    const phases = this.times.phases.map(({ values }) => values[g]);
    const keys = PHASES.flatMap(({ name, color }, i) =>
      phases[i] > 0 ? [element("span", "", dot(`var(--${color})`), `${name} ${formatDuration(phases[i])}`)] : [],
    );
    const reasons = this.times.reasons
      .filter(({ values }) => values[g] > 0)
      .map(({ name, values }) => element("span", "quiet", nameElement(name), ` ${formatDuration(values[g])}`));
    return [sharesBar(phases), element("div", "legend", ...keys, ...reasons)];
  }

  /** @param {Stretch} wait */
  #waitRow(wait) {
    const { trace } = this;
    const phase = PHASES[PHASE_OF[trace.kind[wait.first]]];
    const what = trace.kind[wait.first] === Kind.WAITING ? trace.why(wait.first) : phase.name;
    const { words, name } = endingOf(this.lanes, wait.last);
    const title = [dot(`var(--${phase.color})`), `${what}: ${words}`, ...(name ? [" ", nameElement(name)] : [])];
    const length = `${trace.isOpening(wait.first) || trace.next[wait.last] === NONE ? "≥ " : ""}${formatDuration(wait.length)}`;
    return tableRow(title, [length], () => this.focus.zoomTo(trace, wait));
  }

  /** @param {number} step */
  #moveRow(step) {
    const { trace, focus } = this;
    const phase = PHASES[PHASE_OF[trace.kind[step]]];
    const cause = trace.kind[step] <= Kind.GLOBAL_QUEUE ? `${trace.why(step)}: ` : "";
    const what = [dot(`var(--${phase?.color ?? "text"})`), cause + placeOf(trace, step)];
    const figures = [formatTime(trace.time[step]), phase ? formatDuration(trace.end(step) - trace.time[step]) : ""];
    const row = tableRow(what, figures, () => focus.goTo(step));
    row.classList.toggle("current", step === Lanes.latest(this.#moves, focus.step));
    return row;
  }

  /** The rows stay as they are unless that move is on another page. */
  #markCurrentMove() {
    const table = this.#table;
    const current = firstWhere(this.#moves.length, (i) => this.#moves[i] > this.focus.step) - 1;
    if (current >= 0 && (current < table.first || current >= table.first + table.size)) table.turnTo(current);
    for (const [i, row] of [...table.body.children].entries()) {
      row.classList.toggle("current", table.first + i === current);
    }
  }
}
