// The timeline's rows and controls. painter.js does the drawing.

class Timeline {
  static MIN_SPAN = 100;
  static GROUP_GAP = 8;

  view = new View();
  /** @type {(SpanLane | DepthLane)[]} */
  #rows = [];
  /** It is there even while no G is chosen, so that a choice moves nothing under the pointer. */
  #chosen = new SpanLane("", "g");
  #frameRequested = false;
  #canvas = /** @type {HTMLCanvasElement} */ (byId("timeline"));
  #pane = byId("lanes");

  /** @param {Lanes} lanes @param {Focus} focus */
  constructor(lanes, focus) {
    this.lanes = lanes;
    this.trace = lanes.trace;
    this.focus = focus;
    this.#arrange();
    this.#showChoice();
    this.fit();
    this.#listenToPointer();

    byId("zoom-in").onclick = () => this.zoom(0.5);
    byId("zoom-out").onclick = () => this.zoom(2);
    byId("zoom-fit").onclick = () => this.fit();
    for (const kind in lanes.arrows) byId(`show-${kind}`).onchange = () => this.#redraw();
    this.#pane.onscroll = () => this.draw();
    new ResizeObserver(() => this.draw()).observe(this.#pane);
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.#redraw();
    focus.addEventListener("choose", () => this.#showChoice());
    focus.addEventListener("change", () => this.#redraw());
    focus.addEventListener("follow", () => this.#follow());
    focus.addEventListener("zoom", () => this.#zoomToStep());
  }

  #showChoice() {
    const { g } = this.focus;
    const choice =
      g === NONE
        ? { title: "no G chosen", stays: [] }
        : { title: `G${this.trace.id[g]}`, stays: this.trace.movesOf(g) };
    Object.assign(this.#chosen, choice, { top: RULER });
  }

  #arrange() {
    const { lanes, trace } = this;
    const wokenFromOutside = lanes.arrows.wake.some((step) => trace.m[step] === NONE);
    const groups = [
      lanes.ps.flatMap((lane, p) => [lane, lanes.localQueues[p]]),
      [lanes.globalQueue, ...(lanes.hogQueue.times.length > 0 ? [lanes.hogQueue] : [])],
      [...Object.values(lanes.ms), ...(wokenFromOutside ? [lanes.outside] : [])],
    ];
    let top = HEAD + Timeline.GROUP_GAP;
    for (const group of groups.filter((rows) => rows.length > 0)) {
      for (const row of group) {
        row.top = top;
        top += row instanceof DepthLane ? DEPTH_LANE : LANE;
      }
      top += Timeline.GROUP_GAP;
    }
    this.#rows = groups.flat();
    byId("lanes-spacer").style.height = `${top}px`;
  }

  // Moving

  /** @param {number} start @param {number} span */
  show(start, span) {
    this.view.span = this.#allowed(span);
    this.view.start = Math.min(Math.max(start, 0), Math.max(0, this.trace.duration - this.view.span));
    this.#redraw();
  }

  /** @param {number} span */
  #allowed(span) {
    return Math.max(Math.min(span, this.trace.duration), Timeline.MIN_SPAN);
  }

  fit() {
    this.show(0, this.trace.duration);
  }

  /** Keeps one moment where it is: by default the replay's, if that is in view. @param {number} factor */
  zoom(factor, anchor = this.#stepInView() ? this.trace.time[this.focus.step] : this.view.start + this.view.span / 2) {
    const span = this.#allowed(this.view.span * factor);
    this.show(anchor - ((anchor - this.view.start) / this.view.span) * span, span);
  }

  /** @param {number} pixels */
  pan(pixels) {
    this.show(this.view.time(GUTTER + pixels), this.view.span);
  }

  #stepInView() {
    const offset = this.trace.time[this.focus.step] - this.view.start;
    return offset >= 0 && offset <= this.view.span;
  }

  #follow() {
    this.#revealRows();
    if (this.focus.step === NONE || this.#stepInView()) return;
    this.show(this.trace.time[this.focus.step] - this.view.span / 3, this.view.span);
  }

  #revealRows() {
    const pane = this.#pane;
    for (const { top } of this.lanes.rowsOf(this.focus.step)) {
      const least = top + LANE + Timeline.GROUP_GAP - pane.clientHeight;
      pane.scrollTop = Math.min(Math.max(pane.scrollTop, least), top - HEAD - Timeline.GROUP_GAP);
    }
  }

  /** Shows the span that is asked for, or comes close enough to make out the steps around the replay's. */
  #zoomToStep() {
    this.#revealRows();
    if (this.focus.span) {
      const [start, end] = this.focus.span;
      return this.show(start - (end - start) / 10, (end - start) * 1.2);
    }
    const { time, length } = this.trace;
    const { step } = this.focus;
    const span = Math.min(this.view.span, time[Math.min(step + 60, length - 1)] - time[Math.max(step - 60, 0)]);
    this.show(time[step] - span / 2, span);
  }

  #listenToPointer() {
    const canvas = this.#canvas;
    /** @type {{x: number, y: number, moved: boolean} | undefined} */
    let drag;
    canvas.onpointerdown = (event) => {
      drag = { x: event.clientX, y: event.clientY, moved: false };
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      if (!drag) return this.#describe(event);
      if (!drag.moved && Math.hypot(event.clientX - drag.x, event.clientY - drag.y) < 4) return;
      byId("tooltip").hidden = true;
      this.pan(drag.x - event.clientX);
      this.#pane.scrollTop += drag.y - event.clientY;
      drag = { x: event.clientX, y: event.clientY, moved: true };
    };
    canvas.onpointerup = (event) => {
      if (drag && !drag.moved) this.#click(event);
      drag = undefined;
    };
    canvas.onpointercancel = () => (drag = undefined);
    canvas.onpointerleave = () => (byId("tooltip").hidden = true);
    const wheel = (/** @type {WheelEvent} */ event) => {
      if (event.offsetX < GUTTER) return; // over the titles it scrolls the lanes
      event.preventDefault();
      byId("tooltip").hidden = true;
      if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan(event.deltaX + event.deltaY);
      else this.zoom(Math.exp(event.deltaY / (event.ctrlKey ? 100 : 300)), this.view.time(event.offsetX));
    };
    canvas.addEventListener("wheel", wheel, { passive: false });
  }

  // Pointing

  /** @param {PointerEvent} event */
  #rowAt(event) {
    if (event.offsetX < GUTTER || event.offsetY < RULER) return undefined;
    if (event.offsetY < HEAD) return this.#chosen;
    const y = event.offsetY + this.view.scroll;
    return this.#rows.findLast((row) => row.top <= y && y < row.top + LANE);
  }

  /**
   * The step whose span is under the pointer, or failing that within a pixel.
   * @param {SpanLane} lane @param {number[]} steps @param {number} x
   */
  #spanAt(lane, steps, x) {
    const { trace, lanes, view } = this;
    const after = firstWhere(steps.length, (i) => trace.time[steps[i]] > view.time(x));
    const near = [steps[after - 1], steps[after]].filter(
      (step) => step !== undefined && trace.kind[step] !== Kind.ENDED,
    );
    return (
      near.find((step) => trace.time[step] <= view.time(x + 1) && lanes.end(lane, step) >= view.time(x - 1)) ?? NONE
    );
  }

  /** @param {PointerEvent} event */
  #click(event) {
    if (event.offsetX < GUTTER) return;
    const row = this.#rowAt(event);
    const stay = row instanceof SpanLane ? this.#spanAt(row, row.stays, event.offsetX) : NONE;
    this.focus.goTo(Math.max(stay, this.trace.stepAt(this.view.time(event.offsetX))), "stay");
    if (row) this.focus.choose(stay === NONE ? NONE : this.trace.g[stay]);
  }

  /** @param {PointerEvent} event */
  #describe(event) {
    const lines = this.#linesAbout(this.#rowAt(event), event.offsetX);
    const tooltip = byId("tooltip");
    tooltip.hidden = lines.length === 0;
    tooltip.replaceChildren(...lines.map((line) => element("div", "", line)));
    tooltip.style.left = "0";
    tooltip.style.left = `${Math.min(event.clientX + 12, innerWidth - tooltip.offsetWidth - 8)}px`;
    tooltip.style.top = `${event.clientY + 16}px`;
  }

  /** @param {SpanLane | DepthLane | undefined} row @param {number} x @returns {(Node | string)[]} */
  #linesAbout(row, x) {
    const { trace, view } = this;
    if (!row) return [];
    if (row instanceof DepthLane) {
      const depth = row.peak(row.changesBy(view.time(x)), row.changesBy(view.time(x + 1)));
      return [`${row.title}: ${plural(depth, "goroutine")}`];
    }
    const stay = this.#spanAt(row, row.stays, x);
    if (stay === NONE) {
      const hold = this.#spanAt(row, row.holds, x);
      return hold === NONE ? [] : [`M${trace.m[hold]} holds P${trace.p[hold]} and looks for work`];
    }
    const g = trace.g[stay];
    const then = trace.next[stay] === NONE ? [] : [`then ${placeOf(trace, trace.next[stay])}`];
    const title = element("b", "", ...titleOfG(trace, g));
    return [title, `${placeOf(trace, stay)} ${lasting(trace, stay)}`, ...then];
  }

  // Drawing

  #redraw() {
    if (this.#frameRequested) return;
    this.#frameRequested = true;
    requestAnimationFrame(() => {
      this.#frameRequested = false;
      this.draw();
    });
  }

  draw() {
    const { view } = this;
    const canvas = this.#canvas;
    if (this.#pane.clientHeight === 0) return; // the summary is on show
    view.width = Math.max(this.#pane.clientWidth, GUTTER + 1);
    view.height = this.#pane.clientHeight;
    view.scroll = this.#pane.scrollTop;
    const [width, height] = [view.width, view.height].map((size) => Math.round(size * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    Object.assign(canvas.style, { width: `${view.width}px`, height: `${view.height}px`, top: `${view.scroll}px` });

    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    const wanted = Object.keys(this.lanes.arrows).filter((kind) => inputById(`show-${kind}`).checked);
    const crowded = new Painter(pen, view, this.lanes, this.focus).paint(this.#chosen, this.#rows, wanted);
    const names = crowded.map((kind) => byId(`show-${kind}`).parentElement?.textContent);
    byId("hint").textContent = crowded.length > 0 ? `Zoom in to see the arrows for ${names.join(", ")}` : "";
  }
}
