// Drives the page on traces of real programs. Functions given to evaluate run in the page, where `app` is the viewer.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, describe, test } from "node:test";
import { directory, drawn, launch, open, record } from "./support.js";

const program = (name) => join(import.meta.dirname, "programs", name);

let browser;
let page;
let trouble;

before(async () => (browser = await launch()));
after(() => browser.close());

async function visit(file) {
  ({ page, trouble } = await open(browser, file));
}

/** The page may raise no error, open no dialog and make no request. */
async function leave() {
  await drawn(page);
  await page.close();
  assert.deepEqual(trouble, []);
}

const view = () => page.evaluate(() => ({ ...app.timeline.view }));
const picture = () => drawn(page).then(() => page.evaluate(() => byId("timeline").toDataURL()));

/** Fills the view with one stay of a G, and gives a point of the window in it. */
async function showStay(step) {
  const point = await page.evaluate((step) => {
    const { trace, lanes, timeline } = app;
    timeline.show(trace.time[step], trace.end(step) - trace.time[step]);
    const box = byId("timeline").getBoundingClientRect();
    const x = timeline.view.x((trace.time[step] + trace.end(step)) / 2);
    return [box.x + x, box.y + lanes.ps[trace.p[step]].top + LANE / 2];
  }, step);
  await drawn(page);
  return point;
}

const firstRunOf = (name) =>
  page.evaluate((name) => {
    const { trace } = app;
    return trace.kind.findIndex((kind, step) => kind === Kind.RUNNING && trace.name(trace.g[step]) === name);
  }, name);

describe("a tour on one P", () => {
  let file;
  before(() => (file = record("--procs", "1", "examples/Tour.java", "hand-off", "preemption")));
  afterEach(leave);

  test("the wheel zooms about the pointer, a drag pans, and Fit shows everything", async () => {
    await visit(file);
    const whole = await view();
    const timeAt = (x) => page.evaluate((x) => app.timeline.view.time(x), x);
    const pointed = await timeAt(700);
    const first = await picture();

    await page.mouse.move(700, 150);
    await page.mouse.wheel(0, -600);
    await page.waitForFunction((span) => app.timeline.view.span < span / 2, whole.span);
    assert.ok(Math.abs((await timeAt(700)) - pointed) < 1);
    assert.notEqual(await picture(), first);

    await page.mouse.down();
    await page.mouse.move(600, 150);
    await page.mouse.up();
    assert.ok(Math.abs((await timeAt(600)) - pointed) < 1);

    await page.click("#zoom-fit");
    assert.deepEqual(await view(), whole);
  });

  test("each kind of arrow is drawn only while its box is ticked", async () => {
    await visit(file);
    for (const kind of ["wake", "hand-off", "preempt"]) {
      const ticked = await picture();
      await page.uncheck(`#show-${kind}`);
      assert.notEqual(await picture(), ticked, kind);
    }
  });

  test("a click on a goroutine shows its life", async () => {
    await visit(file);
    await page.mouse.click(...(await showStay(await firstRunOf("sleeper"))));
    assert.match(await page.textContent("#goroutines h2"), /^G\d+ sleeper$/);
    assert.match(await page.textContent("#goroutines tbody"), /^spawned: P0's runnext.*waiting: sleep.*woken.*ended/);
  });

  test("the replay moves a goroutine from a queue to its M, and back again", async () => {
    await visit(file);
    const boxOfMain = () => drawn(page).then(() => page.getAttribute(".box:has(.chip)", "data-title"));
    await page.keyboard.press("ArrowRight");
    assert.equal(await boxOfMain(), "global queue");
    for (let step = 0, run = await firstRunOf("main"); step < run; step++) await page.click("#forward");
    assert.equal(await boxOfMain(), "M0");
    await page.click("#back");
    assert.match(await boxOfMain(), /queue$/);
  });

  test("the replay finds a hand-off and a preemption, and plays on", async () => {
    await visit(file);
    // Sysmon may also hand off a P whose M is between two goroutines.
    await page.evaluate(() =>
      app.focus.goTo(app.lanes.arrows["hand-off"].find((step) => app.trace.g[step] !== NONE) - 1),
    );
    await page.click("#next-hand-off");
    assert.match(await page.textContent("#sentence"), /^P0 is handed off/);
    await page.waitForSelector("[data-title^='Ms with no P'] .chip.moved");
    await page.click("#next-preempt");
    await page.waitForSelector("[data-title^=hogs] .chip.moved");
    const step = await page.evaluate(() => app.focus.step);
    await page.click("#play");
    await page.waitForFunction((step) => app.focus.step >= step + 2, step);
  });

  test("every step has a sentence, and the replay agrees with the depths on the timeline", async () => {
    await visit(file);
    const faults = await page.evaluate(() => {
      const { trace, lanes } = app;
      return [...trace.time.keys()].filter((step) => {
        if (/undefined|NaN|-1/.test(narrate(trace, step, lanes.actor(step)))) return true;
        const queued = trace
          .stateAfter(trace.stepAt(trace.time[step]))
          .filter((s) => trace.kind[s] <= Kind.LOCAL_QUEUE);
        const changes = lanes.localQueues[0].changesBy(trace.time[step]);
        return queued.length !== lanes.localQueues[0].peak(changes, changes);
      });
    });
    assert.deepEqual(faults, []);
  });
});

describe("other programs", () => {
  afterEach(leave);

  test("hostile names stay text everywhere", async () => {
    const names = [
      "</script><script>alert(1)</script>",
      "<img src=x onerror=alert(2)>",
      "<!--<script>",
      "\"'`\\ ${alert(3)} &amp; $& $1",
      "<!-- {script} --> {policy}",
      "__proto__",
      "\u202egnp.exe\u2028 é 日本 😀",
      "long".repeat(50_000),
    ];
    const list = join(directory, "names");
    writeFileSync(list, names.map((name) => Buffer.from(name).toString("base64")).join("\n"));
    await visit(record(program("Hostile.java"), list));

    for (const name of names.map((name) => (name.length > 200 ? `${name.slice(0, 200)}…` : name))) {
      await page.fill("#search", name);
      assert.deepEqual(await page.locator("#goroutines tbody bdi").allTextContents(), [name]);
      const point = await showStay(await firstRunOf(name));
      await page.mouse.move(...point);
      assert.equal(await page.textContent("#tooltip bdi"), name);
      await page.mouse.click(...point);
      assert.equal(await page.textContent("#goroutines h2 bdi"), name);
      assert.equal(await page.textContent(".chip.selected bdi"), name);
    }
    assert.equal(await page.locator("script, img").count(), 2);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), page.viewportSize().width);
  });

  test("a full trace says what it dropped, and draws by the pixel at every zoom", async (t) => {
    const file = record("--procs", "4", "-J-Dgosched.trace.events=1000000", program("Busy.java"));
    await visit(file);
    t.diagnostic(`opened in ${Math.round(await page.evaluate(() => performance.now()))} ms`);
    assert.match(await page.innerText("#dropped"), /^Dropped [\d,]+ events/);
    assert.ok((await page.evaluate(() => app.trace.data.events)) > 900_000);

    for (const zoom of [1, 30, 1_000, 30_000]) {
      const { boxes, millis } = await page.evaluate((zoom) => {
        const { timeline, trace } = app;
        const pen = byId("timeline").getContext("2d");
        let boxes = 0;
        pen.fillRect = (...box) => CanvasRenderingContext2D.prototype.fillRect.apply(pen, box) ?? boxes++;
        timeline.show(trace.duration / 2, trace.duration / zoom);
        const frames = 10;
        const start = performance.now();
        for (let frame = 0; frame < frames; frame++) {
          timeline.pan(5);
          timeline.draw();
          pen.getImageData(0, 0, 1, 1); // waits for the pixels
        }
        return { boxes: boxes / frames, millis: (performance.now() - start) / frames };
      }, zoom);
      t.diagnostic(`${millis.toFixed(1)} ms a frame at a zoom of ${zoom}`);
      const { width, height } = await view();
      assert.ok(boxes < 2 * width * (height / 20), `${boxes} boxes`);
    }

    await page.click("#next-steal");
    assert.match(await page.textContent("#sentence"), /steals from P\d/);
    await page.click("#goroutines tbody tr");
    assert.match(await page.textContent("#goroutines h2"), /Busy\.java:\d+$/);
  });

  test("a program with no goroutine gives an empty page that works", async () => {
    await visit(record(program("Empty.java")));
    assert.match(await page.textContent("#summary"), /0 goroutines/);
    for (const control of ["#forward", "#play", "#zoom-in", "#timeline"]) await page.click(control);
  });
});
