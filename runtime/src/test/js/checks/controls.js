// The pointer, the keyboard and the layout.

import assert from "node:assert/strict";
import { scripted, wide } from "../traces.js";

const picture = (tab) => tab.drawn().then(() => tab.run(() => byId("timeline").toDataURL()));
const step = (tab) => tab.run(() => app.focus.step);

export default {
  async "the wheel zooms about the pointer, a drag pans, and Fit shows everything"(tab) {
    await tab.visit(scripted(), { view: "timeline" });
    const whole = await tab.view();
    const timeAt = (x) => tab.run((x) => app.timeline.view.time(x), x);
    const pointed = await timeAt(500);
    const first = await picture(tab);

    await tab.mouse.move(500, 150);
    await tab.mouse.wheel({ deltaY: -600 });
    await tab.until((span) => app.timeline.view.span < span / 1.2, whole.span);
    assert.ok(Math.abs((await timeAt(500)) - pointed) < 1);
    assert.notEqual(await picture(tab), first);

    await tab.mouse.down();
    await tab.mouse.move(450, 150);
    await tab.mouse.up();
    assert.ok(Math.abs((await timeAt(450)) - pointed) < 1);

    await tab.click("#zoom-fit");
    assert.deepEqual(await tab.view(), whole);
  },

  async "each kind of arrow is drawn only while its box is ticked"(tab) {
    await tab.visit(scripted(), { view: "timeline" });
    for (const kind of ["wake", "steal", "hand-off", "preempt"]) {
      const ticked = await picture(tab);
      await tab.click(`#show-${kind}`);
      assert.notEqual(await picture(tab), ticked, kind);
    }
  },

  async "a double click on a goroutine chooses that one"(tab) {
    await tab.visit(scripted(), { view: "timeline" });
    const point = await tab.showStay(await tab.firstRunOf("hog"));
    for (let click = 0; click < 2; click++) {
      await tab.mouse.click(...point);
      await tab.drawn();
      assert.equal(await tab.run(() => app.focus.g), 2);
    }
    assert.equal(await tab.text("#life-title"), "G3 hog");
  },

  async "the replay moves a goroutine from a queue to its M, and back again"(tab) {
    await tab.visit(scripted(), { view: "timeline" });
    const box = () => tab.run(() => document.querySelector(".box:has(.chip)").dataset.title);
    await tab.press("ArrowRight");
    assert.equal(await box(), "global queue");
    for (let i = 0; i < 2; i++) await tab.click("#forward");
    assert.equal(await box(), "M0");
    await tab.click("#back");
    assert.equal(await box(), "global queue");
  },

  async "Space plays whichever button was used last, and Enter keeps the focus"(tab) {
    await tab.visit(scripted());
    const pressEnterOn = async (selector) => {
      await tab.page.focus(selector);
      await tab.press("Enter");
      assert.ok(await tab.run((selector) => document.activeElement.matches(selector), selector), selector);
    };
    await pressEnterOn("#goroutines th button");
    await pressEnterOn("#goroutines tbody tr");
    await pressEnterOn("#waits tr");
    await pressEnterOn("#moves tbody tr");
    await pressEnterOn(".chip");

    await tab.click("#next-preempt");
    const preemption = await step(tab);
    await tab.press(" ");
    assert.equal(await tab.text("#play"), "Pause");
    await tab.until((step) => app.focus.step >= step + 2, preemption);
    await tab.press(" ");
    assert.equal(await tab.text("#play"), "Play");
    assert.ok((await step(tab)) >= preemption + 2);
  },

  async "every move and every goroutine can be reached, and a click leaves the list where it is"(tab) {
    await tab.visit(wide());
    await tab.click("#goroutines .pager button", "Last");
    assert.equal((await tab.texts("#goroutines tbody tr")).length, 20);
    await tab.click("#goroutines .pager button", "First");
    await tab.click("#goroutines tbody tr", "G1 ");

    await tab.fill("#moves input", "3");
    assert.equal(await tab.text("#moves .pager .quiet"), "201–300 of 751");
    const row = "#moves tbody tr:nth-child(60)";
    const place = () =>
      tab.run((row) => {
        const { x, y } = document.querySelector(row).getBoundingClientRect();
        return [x, y, document.querySelector(row).textContent];
      }, row);
    await tab.run((row) => document.querySelector(row).scrollIntoView({ block: "center" }), row);
    const before = await place();
    await tab.click(row);
    assert.deepEqual(await place(), before);
    assert.deepEqual(await tab.texts("#moves .current"), [before[2]]);

    await tab.click("#moves .pager button", "Last");
    assert.deepEqual((await tab.rows("#moves tbody")).at(-1), ["ended", "750.000 ms", ""]);
  },

  async "among 32 Ps, Next brings its event into view, and the timeline can be enlarged"(tab) {
    await tab.visit(wide(), { view: "timeline" });
    const rows = { steal: "ps.30", "hand-off": "ms.1", preempt: "ms.2" };
    const parts = { steal: ".processor:nth-child(31)", "hand-off": ".chip.moved", preempt: ".chip.moved" };
    for (const kind in rows) {
      await tab.run(() => (byId("lanes").scrollTop = byId("stage").scrollTop = 0));
      await tab.click(`#next-${kind}`);
      const isInView = ([list, number], selector) => {
        const { view } = app.timeline;
        const y = app.lanes[list][number].top - view.scroll;
        const x = view.x(app.trace.time[app.focus.step]);
        const [stage, part] = ["#stage", selector].map((one) => document.querySelector(one).getBoundingClientRect());
        return [
          y >= HEAD && y + LANE <= view.height,
          x >= GUTTER && x <= view.width,
          part.top >= stage.top && part.bottom <= stage.bottom,
        ];
      };
      assert.deepEqual(await tab.run(isInView, rows[kind].split("."), parts[kind]), [true, true, true], kind);
    }
    const { height } = await tab.view();
    await tab.click("#enlarge");
    assert.ok((await tab.view()).height > 1.5 * height);
  },

  async "in a narrow window chips keep their numbers, and nothing overlaps or sticks out"(tab) {
    for (const width of [600, 390]) {
      await tab.visit(wide(), { width });
      const overhang = () => tab.run(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);
      assert.equal(await overhang(), 0);
      await tab.click("#to-timeline");
      await tab.click("#next-preempt");
      const faults = await tab.run(() => {
        const all = (selector) => [...document.querySelectorAll(selector)];
        const box = (one) => one.getBoundingClientRect();
        const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
        const boxes = all(".box").map(box);
        return {
          chips: all(".chip").length > 10,
          cut: all(".chip b").filter((id) => box(id).right > box(id.closest(".box")).right - 6).length,
          overlapping: boxes.filter((a) => boxes.some((b) => a !== b && overlap(a, b))).length,
          outside: boxes.filter(({ right }) => right > box(byId("stage")).right).length,
        };
      });
      assert.deepEqual(faults, { chips: true, cut: 0, overlapping: 0, outside: 0 }, `${width} px`);
      assert.equal(await overhang(), 0);
    }
  },
};
