// The scheduler as a diagram, one step at a time. Each G is a chip that glides from box to box.

class Replay {
  static MAX_CHIPS = 12;
  static STEP_MILLIS = 900;
  static GLIDE_MILLIS = 400;

  /** The chips on show, by G. @type {Map<number, HTMLElement>} */
  #chips = new Map();
  #timer = 0;
  #frameRequested = false;

  /** @param {Lanes} lanes @param {Focus} focus */
  constructor(lanes, focus) {
    this.lanes = lanes;
    this.trace = lanes.trace;
    this.focus = focus;

    const position = inputById("position");
    Object.assign(position, { min: String(focus.first + 1), max: String(this.trace.length) });
    position.oninput = () => focus.goTo(position.valueAsNumber - 1);
    byId("back").onclick = () => this.move(-1);
    byId("forward").onclick = () => this.move(1);
    byId("play").onclick = () => this.toggle();
    for (const kind of ["steal", "hand-off", "preempt"]) {
      const steps = lanes.arrows[kind];
      const button = /** @type {HTMLButtonElement} */ (byId(`next-${kind}`));
      button.disabled = steps.length === 0;
      button.title = `${formatCount(steps.length)} in this trace`;
      button.onclick = () => {
        const following = Lanes.following(steps, focus.step);
        focus.goTo(following === NONE ? steps[0] : following, "zoom");
      };
    }
    focus.addEventListener("change", () => this.#update());
    byId("enlarge").addEventListener("click", () => this.#update());
    this.#update();
  }

  /** @param {number} steps */
  move(steps) {
    this.focus.goTo(Math.min(this.focus.step + steps, this.trace.length - 1));
  }

  toggle() {
    const advance = () => (this.focus.step < this.trace.length - 1 ? this.move(1) : this.toggle());
    clearInterval(this.#timer);
    this.#timer = this.#timer ? 0 : window.setInterval(advance, Replay.STEP_MILLIS);
    byId("play").textContent = this.#timer ? "Pause" : "Play";
    if (this.#timer) advance();
  }

  #update() {
    const { trace } = this;
    const { step, first } = this.focus;
    inputById("position").value = String(step + 1);
    byId("step-number").textContent =
      step === first
        ? ""
        : `${formatCount(step - first)} of ${formatCount(trace.length - 1 - first)} · ${formatTime(trace.time[step])}`;
    byId("sentence").textContent =
      step === first
        ? "A G is a goroutine, an M is an OS thread, and an M needs a P to run Gs. Press Step or Play to watch them work."
        : narrate(this.lanes, step);
    if (this.#frameRequested) return;
    this.#frameRequested = true;
    requestAnimationFrame(() => {
      this.#frameRequested = false;
      this.#draw();
    });
  }

  #draw() {
    const { trace, focus } = this;
    const stage = byId("stage");
    if (stage.clientWidth === 0) return; // it is not on show
    const [focused] = [...this.#chips].find(([, chip]) => chip === document.activeElement) ?? [NONE];
    const before = new Map([...this.#chips].map(([g, chip]) => [g, chip.getBoundingClientRect()]));
    this.#chips.clear();
    stage.replaceChildren(...this.#diagram());
    this.#chips.get(focused)?.focus({ preventScroll: true });
    this.#reveal(this.#chips.get(trace.g[focus.step]) ?? stage.querySelectorAll(".processor")[trace.p[focus.step]]);
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    for (const [g, chip] of this.#chips) {
      const [from, to] = [before.get(g), chip.getBoundingClientRect()];
      if (from?.x === to.x && from.y === to.y) continue;
      const transform = from ? `translate(${from.x - to.x}px, ${from.y - to.y}px)` : "scale(0.3)";
      chip.animate([{ transform }, { transform: "none" }], { duration: Replay.GLIDE_MILLIS, easing: "ease-in-out" });
    }
  }

  /** Scrolls the stage alone, which scrollIntoView would not. @param {Element | undefined} part */
  #reveal(part) {
    if (!part) return;
    const stage = byId("stage");
    const [outer, inner] = [stage.getBoundingClientRect(), part.getBoundingClientRect()];
    stage.scrollTop += Math.min(0, inner.top - outer.top - 24) + Math.max(0, inner.bottom - outer.bottom + 12);
  }

  /** Sorts the steps in force by the box that shows their G. */
  #state() {
    const { trace } = this;
    const perP = () => this.lanes.ps.map(() => /** @type {number[]} */ ([]));
    const list = () => /** @type {number[]} */ ([]);
    const state = { owner: list(), next: perP(), local: perP(), global: list(), hogs: list(), waiting: list() };
    /** @type {Map<number, number>} */
    const mounted = new Map();
    for (const step of trace.stateAfter(this.focus.step)) {
      const kind = trace.kind[step];
      if (kind === Kind.ACQUIRE) state.owner[trace.p[step]] = trace.m[step];
      else if (kind === Kind.RUN_NEXT) state.next[trace.p[step]].push(step);
      else if (kind === Kind.LOCAL_QUEUE) state.local[trace.p[step]].push(step);
      else if (kind === Kind.GLOBAL_QUEUE) state.global.push(step);
      else if (kind === Kind.WAITING) state.waiting.push(step);
      else if (kind === Kind.PREEMPTED_QUEUE || kind === Kind.PREEMPTED) state.hogs.push(step);
      else mounted.set(trace.m[step], step);
    }
    return { ...state, mounted };
  }

  #diagram() {
    const state = this.#state();
    const processors = this.lanes.ps.flatMap((lane, p) => {
      const m = state.owner[p];
      const stay = state.mounted.get(m);
      state.mounted.delete(m);
      const machine =
        m === undefined
          ? this.#box("no M", [], "empty")
          : this.#box(`M${m}`, stay === undefined ? [] : [stay], "machine");
      const queues = [this.#box("runnext", state.next[p]), this.#box("local queue", state.local[p])];
      return [element("div", "processor", element("b", "", lane.title), machine, ...queues)];
    });
    const withoutP = this.#box("Ms with no P, blocked in a call", [...state.mounted.values()], "", true);
    return [
      element("div", "stack", ...processors, withoutP),
      element(
        "div",
        "stack",
        this.#box("global queue", state.global),
        this.#box("hogs' queue: preempted", state.hogs, "", true),
        this.#box("waiting, in no queue", state.waiting),
      ),
    ];
  }

  /** A long box shows its first Gs, and any that has just moved or is chosen. @param {string} title @param {number[]} steps */
  #box(title, steps, className = "", namesMs = false) {
    const { trace, focus } = this;
    const shown = steps.filter((step, i) => i < Replay.MAX_CHIPS || step === focus.step || trace.g[step] === focus.g);
    const hidden = steps.length - shown.length;
    const more = hidden > 0 ? [element("span", "quiet", `+${formatCount(hidden)}`)] : [];
    const chips = element("div", "chips", ...shown.map((step) => this.#chip(step, namesMs)), ...more);
    const box = element("div", `box ${className}`, element("div", "quiet", title), chips);
    box.dataset.title = title;
    return box;
  }

  /** @param {number} step @param {boolean} namesM */
  #chip(step, namesM) {
    const { trace, focus } = this;
    const g = trace.g[step];
    const on = namesM && trace.kind[step] !== Kind.PREEMPTED_QUEUE ? ` on M${trace.m[step]}` : "";
    const blocked = !namesM && trace.kind[step] === Kind.BLOCKED ? " blocked" : "";
    const chip = element(
      "button",
      "chip",
      element("b", "", `G${trace.id[g]}${on}${blocked}`),
      nameElement(trace.name(g)),
    );
    chip.classList.toggle("moved", g === trace.g[focus.step]);
    chip.classList.toggle("selected", g === focus.g);
    chip.style.background = colorOfG(g);
    chip.title = `${trace.name(g)}\n${placeOf(trace, step)}`.trim();
    chip.onclick = () => focus.choose(g);
    this.#chips.set(g, chip);
    return chip;
  }
}
