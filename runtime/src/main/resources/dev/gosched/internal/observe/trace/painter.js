// Draws one frame of the timeline.

const GUTTER = 96;
const RULER = 22;
const LANE = 26;
const DEPTH_LANE = 20;
/** What stays at the top while the rows scroll: the ruler, and the chosen G's lane. */
const HEAD = RULER + LANE;

/** The stretch of time that is in view. */
class View {
  start = 0;
  span = 1;
  /** Of the whole canvas, in CSS pixels. */
  width = GUTTER + 1;
  height = 1;
  scroll = 0;

  /** @param {number} time */
  x(time) {
    return GUTTER + ((time - this.start) / this.span) * (this.width - GUTTER);
  }

  /** @param {number} x */
  time(x) {
    return this.start + ((x - GUTTER) / (this.width - GUTTER)) * this.span;
  }
}

class Painter {
  /** More arrows of a kind than this would hide the lanes. */
  static MAX_ARROWS = 160;

  /** @type {Map<string, string>} */
  #colors = new Map();

  /** @param {CanvasRenderingContext2D} pen @param {View} view @param {Lanes} lanes @param {Focus} focus */
  constructor(pen, view, lanes, focus) {
    this.pen = pen;
    this.view = view;
    this.lanes = lanes;
    this.trace = lanes.trace;
    this.focus = focus;
    this.style = getComputedStyle(document.body);
  }

  /** @param {string} name */
  #color(name) {
    if (!this.#colors.has(name)) this.#colors.set(name, this.style.getPropertyValue(`--${name}`));
    return this.#colors.get(name) ?? "";
  }

  /** @param {string} color @param {number} x @param {number} y @param {number} width @param {number} height */
  #fill(color, x, y, width, height) {
    this.pen.fillStyle = color;
    this.pen.fillRect(x, y, width, height);
  }

  /** @param {string} color @param {string} text @param {number} x @param {number} y */
  #write(color, text, x, y) {
    this.pen.fillStyle = color;
    this.pen.fillText(text, x, y);
  }

  /**
   * @param {SpanLane} chosen
   * @param {(SpanLane | DepthLane)[]} rows
   * @param {string[]} arrowKinds
   * @returns {string[]} the kinds of arrow that were too many to draw
   */
  paint(chosen, rows, arrowKinds) {
    const { pen, view } = this;
    const shown = rows.filter((row) => row.top + LANE > view.scroll && row.top < view.scroll + view.height);
    pen.font = `11px ${this.style.fontFamily}`;
    pen.textBaseline = "middle";
    this.#fill(this.#color("page"), 0, 0, view.width, view.height);
    const ticks = this.#ticks();
    for (const { x } of ticks) this.#fill(this.#color("held"), x, 0, 1, view.height);

    pen.save();
    pen.translate(0, -view.scroll);
    for (const row of shown) {
      if (row instanceof DepthLane) this.#depths(row);
      else this.#spans(row);
    }
    const crowded = arrowKinds.filter((kind) => !this.#arrows(kind));
    this.#fill(this.#color("page"), 0, view.scroll, GUTTER, view.height);
    for (const row of shown) this.#title(row);
    pen.restore();

    this.#fill(this.#color("page"), 0, 0, view.width, HEAD);
    this.#fill(this.#color("line"), 0, HEAD, view.width, 1);
    this.#spans(chosen);
    this.#title(chosen);
    this.#fill(this.#color("line"), 0, RULER - 1, view.width, 1);
    this.#fill(this.#color("line"), GUTTER - 1, 0, 1, view.height);
    for (const { x, label } of ticks) {
      this.#fill(this.#color("line"), x, 0, 1, RULER);
      this.#write(this.#color("quiet"), label, x + 4, RULER / 2);
    }
    this.#playhead();
    return crowded;
  }

  #ticks() {
    const { view } = this;
    const least = Math.max(1, view.time(GUTTER + 100) - view.start);
    const decade = 10 ** Math.floor(Math.log10(least));
    const gap = decade * ([1, 2, 5].find((factor) => factor * decade >= least) ?? 10);
    const ticks = [];
    for (let time = Math.ceil(view.start / gap) * gap; view.x(time) < view.width - 48; time += gap) {
      ticks.push({ x: Math.round(view.x(time)), label: time === 0 ? "0" : formatTime(time, gap) });
    }
    return ticks;
  }

  /** @param {SpanLane | DepthLane} row */
  #title(row) {
    const major =
      row instanceof SpanLane && row.subject !== "outside" && (row.subject !== "g" || this.focus.g !== NONE);
    this.pen.font = `${major ? "bold 12px" : "11px"} ${this.style.fontFamily}`;
    const height = row instanceof SpanLane ? LANE : DEPTH_LANE;
    this.#write(this.#color(major ? "text" : "quiet"), row.title, 12, row.top + height / 2);
  }

  /**
   * Visits the spans in view, at most about one for each pixel.
   * @param {SpanLane} lane
   * @param {number[]} steps
   * @param {(step: number, x: number, width: number) => void} visit
   */
  #eachSpan(lane, steps, visit) {
    const { trace, lanes, view } = this;
    for (let i = 0, x = GUTTER; x < view.width; i++) {
      const time = view.time(x);
      if (i < steps.length && lanes.end(lane, steps[i]) < time) {
        i = firstWhere(steps.length, (j) => lanes.end(lane, steps[j]) >= time, i);
      }
      if (i >= steps.length) return;
      const left = Math.max(x, Math.floor(view.x(trace.time[steps[i]])));
      if (left >= view.width) return;
      x = Math.min(view.width, Math.max(left + 1, Math.floor(view.x(lanes.end(lane, steps[i])))));
      visit(steps[i], left, x - left);
    }
  }

  /** @param {SpanLane} lane */
  #spans(lane) {
    const { trace, pen, view } = this;
    const [top, height] = [lane.top + 3, LANE - 6];
    const pixel = view.span / (view.width - GUTTER);

    // Neighbors of one color are filled as one, and Gs too brief to see all have the same.
    let run = { color: "", x: 0, end: 0 };
    const flush = () => this.#fill(run.color, run.x, top, run.end - run.x, height);
    const extend = (/** @type {string} */ color, /** @type {number} */ x, /** @type {number} */ width) => {
      if (color !== run.color || x !== run.end) {
        flush();
        run = { color, x, end: x };
      }
      run.end += width;
    };
    this.#eachSpan(lane, lane.holds, (_, x, width) => extend(this.#color("held"), x, width));
    this.#eachSpan(lane, lane.stays, (step, x, width) => {
      if (trace.kind[step] === Kind.ENDED) return;
      const [fill, ink] = this.#colorsOf(lane, step);
      if (this.lanes.end(lane, step) - trace.time[step] < pixel) {
        return extend(trace.kind[step] === Kind.RUNNING ? this.#color("running") : fill, x, width);
      }
      extend(fill, x, 0); // flushes what lies beneath
      const dimmed = this.focus.g !== NONE && this.focus.g !== trace.g[step];
      pen.globalAlpha = dimmed ? 0.45 : 1;
      this.#fill(fill, x, top, width > 3 ? width - 1 : width, height);
      pen.globalAlpha = 1;
      if (width < 22) return;
      const label = this.#fitted(this.#labelsOf(lane, step), width - 8);
      pen.save();
      pen.beginPath();
      pen.rect(x, top, width, height); // stacked accents would spill into other lanes
      pen.clip();
      this.#write(dimmed ? this.#color("text") : ink, label, x + 4, top + height / 2 + 1);
      pen.restore();
    });
    flush();
  }

  /** @param {SpanLane} lane @param {number} step */
  #colorsOf(lane, step) {
    const kind = this.trace.kind[step];
    if (kind === Kind.BLOCKED) return [this.#color("blocked"), this.#color("hand-off")];
    if (kind === Kind.PREEMPTED || kind === Kind.PREEMPTED_QUEUE)
      return [this.#color("preempted"), this.#color("preempt")];
    if (kind === Kind.WAITING) return [this.#color("waiting"), this.#color("text")];
    if (kind !== Kind.RUNNING) return [this.#color("depth"), "#10151d"];
    return [lane.subject === "g" ? this.#color("running") : colorOfG(this.trace.g[step]), "#10151d"];
  }

  /** Longest first. @param {SpanLane} lane @param {number} step */
  #labelsOf(lane, step) {
    const { trace } = this;
    const phase = PHASES[PHASE_OF[trace.kind[step]]].name;
    if (lane.subject === "g") return [placeOf(trace, step), phase];
    const id = `G${trace.id[trace.g[step]]}`;
    if (trace.kind[step] !== Kind.RUNNING) return [`${id} ${phase}`, id];
    const name = trace.name(trace.g[step]);
    return [`${id} ${name}`, `${id} ${name.slice(0, 12)}…`, id];
  }

  /** @param {string[]} labels @param {number} width */
  #fitted(labels, width) {
    return labels.find((label) => label.length * 3 < width && this.pen.measureText(label).width <= width) ?? "";
  }

  /** Each pixel shows the greatest depth during it, against the greatest in view. @param {DepthLane} lane */
  #depths(lane) {
    const { view, pen } = this;
    const end = Math.min(view.width, view.x(this.trace.duration));
    let from = lane.changesBy(view.start);
    const greatest = lane.peak(from, lane.changesBy(view.time(end)));
    const bottom = lane.top + DEPTH_LANE - 2;
    this.#fill(this.#color("held"), GUTTER, bottom, view.width, 1);
    if (greatest === 0) return;
    pen.fillStyle = this.#color("depth");
    for (let x = GUTTER, since = x, height = 0; x <= end; x++) {
      const to = lane.changesBy(view.time(x + 1), from);
      const next = x + 1 > end ? 0 : Math.ceil((lane.peak(from, to) / greatest) * (DEPTH_LANE - 4));
      from = to;
      if (next === height) continue;
      pen.fillRect(since, bottom - height, x - since, height);
      [since, height] = [x, next];
    }
    const label = `max ${formatCount(greatest)}`;
    const left = view.width - pen.measureText(label).width - 6;
    this.#write(this.#color("text"), label, left, lane.top + DEPTH_LANE / 2);
  }

  /** False if there are too many in view. @param {string} kind */
  #arrows(kind) {
    const { trace, view } = this;
    const steps = this.lanes.arrows[kind];
    const first = firstWhere(steps.length, (i) => trace.time[steps[i]] >= view.start);
    const end = firstWhere(steps.length, (i) => trace.time[steps[i]] > view.start + view.span);
    if (end - first > Painter.MAX_ARROWS) return false;
    this.pen.strokeStyle = this.pen.fillStyle = this.#color(kind);
    this.pen.lineWidth = kind === "wake" ? 1 : 1.6;
    // Some that began earlier end in view.
    for (const step of steps.slice(Math.max(0, first - Painter.MAX_ARROWS), end)) {
      const arrow = this.lanes.arrow(step);
      if (arrow && arrow.end >= view.start) this.#arrow(arrow);
    }
    return true;
  }

  /** @param {Arrow} arrow */
  #arrow({ from, start, to, end }) {
    const { pen, view } = this;
    const within = (/** @type {number} */ time) => Math.min(Math.max(view.x(time), -1e5), 1e5);
    const [x0, x1] = [within(start), within(end)];
    const downward = to.top >= from.top;
    const y0 = from.top + (downward && from !== to ? LANE - 4 : 4);
    const y1 = to.top + (downward ? 5 : LANE - 5);
    const pull = (downward ? 1 : -1) * (from === to ? 12 : Math.abs(y1 - y0) / 2);
    pen.beginPath();
    pen.moveTo(x0, y0);
    pen.bezierCurveTo(x0, from === to ? y0 - pull : y0 + pull, x1, y1 - pull, x1, y1);
    pen.stroke();
    const back = downward ? -6 : 6;
    pen.beginPath();
    pen.arc(x0, y0, 2, 0, 2 * Math.PI);
    pen.moveTo(x1, y1 - back / 6);
    pen.lineTo(x1 - 3.5, y1 + back);
    pen.lineTo(x1 + 3.5, y1 + back);
    pen.fill();
  }

  #playhead() {
    const { pen, view } = this;
    const x = Math.round(view.x(this.trace.time[this.focus.step] ?? 0));
    if (!(x >= GUTTER)) return;
    this.#fill(this.#color("accent"), x, RULER - 6, 1, view.height);
    pen.beginPath();
    pen.moveTo(x - 4.5, RULER - 7);
    pen.lineTo(x + 5.5, RULER - 7);
    pen.lineTo(x + 0.5, RULER);
    pen.fill();
  }
}
