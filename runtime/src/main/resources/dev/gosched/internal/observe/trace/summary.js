// The view that the page opens on: where the time went in all, by groups of goroutines, and for each one.

class Summary {
  static GROUP_ROWS = 10;
  static GOROUTINE_ROWS = 50;

  /** For each G, the text by which it is grouped now. @type {Int32Array} */
  #textOf = new Int32Array();
  /** The one group whose goroutines are listed, or NONE. */
  #group = NONE;

  /** @param {Times} times @param {Focus} focus */
  constructor(times, focus) {
    const { trace } = times;
    this.times = times;
    this.trace = trace;
    this.focus = focus;
    this.groups = new SortedTable(byId("groups"), Summary.GROUP_ROWS, (text, figures) =>
      tableRow([nameElement(trace.data.texts[text] || "(none)")], figures, () => this.#list(text)),
    );
    this.goroutines = new SortedTable(byId("goroutines"), Summary.GOROUTINE_ROWS, (g, figures) => {
      const mark = times.neverWoke.values[g] > 0 ? [element("span", "mark", "never woke")] : [];
      return tableRow([dot(colorOfG(g)), ...mark, ...titleOfG(trace, g)], figures, () => focus.choose(g));
    });
    this.goroutines.setColumns("goroutine", times.columns());

    byId("empty").hidden = trace.id.length > 0;
    byId("answers").hidden = trace.id.length === 0;
    byId("search").oninput = byId("only-never-woke").onchange = () => this.#list(this.#group);
    byId("all-groups").onclick = () => this.#list(NONE);
    byId("grouping").onchange = () => this.#regroup();
    this.#showTotals();
    byId("findings").replaceChildren(...this.#findings().map((parts) => element("li", "", ...parts)));
    this.#regroup();
  }

  #showTotals() {
    const { times } = this;
    const phases = times.phases.map(({ values }) => sum(values));
    const life = sum(times.life.values);
    const figures = (/** @type {number} */ time) => [formatDuration(time), formatShare(time / life)];
    const rows = PHASES.map(({ name, means, color }, i) =>
      tableRow([dot(`var(--${color})`), name, element("span", "quiet", ` ${means}`)], figures(phases[i])),
    );
    const reasons = times.reasons.map(({ name, total }) => tableRow([element("bdi", "part", name)], figures(total)));
    byId("totals").replaceChildren(sharesBar(phases), element("table", "", element("tbody", "", ...rows, ...reasons)));
  }

  /** Whole sentences, most of which lead somewhere. @returns {(Node | string)[][]} */
  #findings() {
    const { trace, times, focus } = this;
    const running = sum(times.phases[Phase.RUNNING].values);
    const busy = formatShare(running / (trace.duration * trace.procs));
    /** @type {(Node | string)[][]} */
    const findings = [
      [`Goroutines ran for ${formatDuration(running)}, which is ${busy} of what ${plural(trace.procs, "P")} could do.`],
    ];
    /** @type {[number, string][]} */
    const delays = [
      [Phase.QUEUED, "wait for a P"],
      [Phase.PREEMPTED, "preemption"],
      [Phase.BLOCKED, "blocking call"],
    ];
    for (const [phase, what] of delays) {
      const stretch = times.longest[phase];
      if (stretch.first === NONE) continue;
      const g = trace.g[stretch.first];
      const show = button(formatDuration(stretch.length), () => {
        focus.choose(g);
        focus.zoomTo(trace, stretch);
      });
      findings.push([`The longest ${what} took `, show, ", in ", ...titleOfG(trace, g), "."]);
    }
    const stuck = indexesWhere(trace.id.length, (g) => times.neverWoke.values[g] > 0).length;
    const list = button(plural(stuck, "goroutine"), () => {
      inputById("only-never-woke").checked = true;
      this.#list(NONE);
      this.goroutines.sortBy(times.neverWoke, 1);
      byId("goroutines").scrollIntoView({ block: "nearest" });
    });
    findings.push(
      stuck === 0 ? ["No goroutine was left waiting."] : [list, " never woke from a wait before the trace ended."],
    );
    return findings;
  }

  #regroup() {
    const { trace } = this;
    const subject = inputById("grouping").value;
    this.#textOf = subject === "origin" ? trace.originIndex : subject === "name" ? trace.nameIndex : trace.groupIndex;
    const { rows, columns } = this.times.groupedBy(this.#textOf);
    this.groups.setColumns(subject, columns);
    this.groups.setRows(rows);
    this.#list(NONE);
  }

  /** Lists the goroutines that match the search. @param {number} group */
  #list(group) {
    const { trace } = this;
    this.#group = group;
    byId("all-groups").hidden = group === NONE;
    byId("group-name").textContent = trace.data.texts[group] || "(none)";

    const query = inputById("search").value.trim().toLowerCase();
    const id = /^g?\d+$/.test(query) ? Number(query.replace("g", "")) : NONE;
    const matching = trace.data.texts.map((text) => text.toLowerCase().includes(query));
    const onlyStuck = inputById("only-never-woke").checked;
    const isListed = (/** @type {number} */ g) =>
      (trace.id[g] === id || matching[trace.nameIndex[g]] || matching[trace.originIndex[g]]) &&
      (group === NONE || this.#textOf[g] === group) &&
      (!onlyStuck || this.times.neverWoke.values[g] > 0);
    this.goroutines.setRows(indexesWhere(trace.id.length, isListed));
  }
}
