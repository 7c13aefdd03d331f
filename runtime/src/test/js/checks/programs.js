// The page on traces of real programs.

import assert from "node:assert/strict";
import { millis } from "../support.js";
import { busy, crowd, empty, hogs, hostile, hostileNames, known, tour } from "../traces.js";

/** Checks what must hold of any trace. */
async function assertConsistent(tab) {
  const faults = await tab.run(() => {
    const { trace, times, lanes } = app;
    const faults = [];
    for (let g = 0; g < trace.id.length; g++) {
      const total = (columns) => columns.reduce((sum, { values }) => sum + values[g], 0);
      const moves = trace.movesOf(g);
      const end = trace.kind[moves.at(-1)] === Kind.ENDED ? trace.time[moves.at(-1)] : trace.duration;
      const life = moves.length === 0 ? 0 : end - trace.time[moves[0]];
      if (total(times.phases) !== life || times.life.values[g] !== life) faults.push(`the life of G${trace.id[g]}`);
      if (total(times.reasons) !== times.phases[Phase.WAITING].values[g]) faults.push(`the waits of G${trace.id[g]}`);
    }
    for (const lane of lanes.ps) {
      const overlaps = lane.stays.some((step, i) => i > 0 && trace.time[step] < lanes.end(lane, lane.stays[i - 1]));
      if (overlaps) faults.push(`two goroutines on ${lane.title}`);
    }
    if (lanes.arrows.steal.some((step) => trace.why(step + 1) !== "stolen")) faults.push("a steal that moves nothing");
    return faults.slice(0, 10);
  });
  assert.deepEqual(faults, []);
}

async function choose(tab, name) {
  await tab.fill("#search", name);
  await tab.click("#goroutines tbody tr");
  return (await tab.table("#goroutines"))[0];
}

export default {
  async "every step of the tour has a sentence, and the replay agrees with the timeline's depths"(tab) {
    await tab.visit(tour());
    await assertConsistent(tab);
    const faults = await tab.run(() => {
      const { trace, lanes } = app;
      return [...trace.time.keys()].filter((step) => {
        if (/undefined|NaN|-1| 0 goroutines/.test(narrate(lanes, step))) return true;
        const state = trace.stateAfter(trace.stepAt(trace.time[step]));
        const queued = state.filter((s) => trace.kind[s] <= Kind.LOCAL_QUEUE && trace.p[s] === 0);
        const changes = lanes.localQueues[0].changesBy(trace.time[step]);
        return queued.length !== lanes.localQueues[0].peak(changes, changes);
      });
    });
    assert.deepEqual(faults, []);
  },

  async "just before a preemption, and just after, its goroutine is not shown as blocked"(tab) {
    await tab.visit(hogs(), { view: "timeline" });
    // One that has come back from a blocking call can be preempted too.
    const preemptions = await tab.run(() => {
      const { trace, lanes } = app;
      return lanes.arrows.preempt.filter((step) => trace.kind[trace.previous[step]] === Kind.RUNNING);
    });
    assert.ok(preemptions.length > 0);
    for (const step of preemptions.slice(0, 4)) {
      const box = () =>
        tab.run((step) => {
          const id = `G${app.trace.id[app.trace.g[step]]}`;
          const chip = [...document.querySelectorAll(".chip b")].find((one) => one.textContent.split(" ")[0] === id);
          return chip.closest(".box").dataset.title;
        }, step);
      await tab.run((step) => app.focus.goTo(step - 1), step);
      await tab.click("#next-preempt");
      assert.match(await box(), /preempted/);
      await tab.click("#back");
      assert.match(await box(), /^M\d+$/);
    }
  },

  async "a program's waits have the lengths and the wakers that it knows of"(tab) {
    await tab.visit(known());
    await assertConsistent(tab);
    const received = millis((await choose(tab, "receiver"))["chan receive"]);
    assert.ok(received >= 40 && received <= JSON.parse(known().output).receiveAtMost * 1.005, `${received} ms`);
    assert.match(await tab.text("#waits"), /chan receive: woken by G\d+ sender/);
    await choose(tab, "sender");
    assert.match(await tab.text("#waits"), /sleep: woken by its timer/);
    await choose(tab, "latched");
    assert.match(await tab.text("#waits"), /CountDownLatch: woken by the thread helper/);
  },

  async "a goroutine that computes for 3 ms and blocks is not running until the hand-off"(tab) {
    await tab.visit(known());
    const { ran, untilHandOff } = await tab.run(() => {
      const { trace, lanes } = app;
      const g = [...trace.id.keys()].find((g) => trace.name(g) === "reader");
      const handOff = lanes.arrows["hand-off"].findLast((step) => trace.g[step] === g);
      const runs = trace.movesOf(g).filter((step) => trace.kind[step] === Kind.RUNNING && step < handOff);
      const ran = runs.reduce((sum, step) => sum + trace.end(step) - trace.time[step], 0);
      return { ran: ran / 1e6, untilHandOff: (trace.time[handOff] - trace.time[runs[0]]) / 1e6 };
    });
    const { computeAtMost } = JSON.parse(known().output);
    // The margins cover the start of the call, and a reading of the CPU time that is a quarter of a millisecond old.
    assert.ok(ran > 2.7 && ran < computeAtMost + 1, `${ran} ms of ${untilHandOff}, at most ${computeAtMost}`);
    assert.ok(millis((await choose(tab, "reader")).blocked) >= 140);
  },

  async "all 32 Ps are counted and drawn, though few were used"(tab) {
    await tab.visit(known(), { view: "timeline" });
    assert.match(await tab.text("#counts"), / 32 Ps /);
    assert.equal((await tab.texts(".processor")).length, 32);
  },

  async "a trace that dropped events begins with its queues as deep as they were"(tab) {
    await tab.visit(crowd());
    await assertConsistent(tab);
    const { global, local, ended, goroutines, left } = await tab.run(() => {
      const { trace, lanes } = app;
      const atStart = lanes.globalQueue.changesBy(0);
      return {
        global: lanes.globalQueue.peak(atStart, atStart),
        local: lanes.localQueues[0].peak(0, lanes.localQueues[0].times.length),
        ended: trace.kind.filter((kind) => kind === Kind.ENDED).length,
        goroutines: trace.id.length,
        left: lanes.globalQueue.depth,
      };
    });
    // On one P, all were woken before any ran. So those that are not in its queue are in the global one.
    assert.ok(goroutines > 20_000 && global >= goroutines - 260, `${global} of ${goroutines}`);
    assert.ok(local <= 257, `${local} in a queue of 256`);
    assert.deepEqual([ended, left], [goroutines, 0]);
    assert.ok(millis((await tab.rows("#totals"))[1][1]) > 1000);
  },

  async "a million events open, show who was stuck from before them, and draw by the pixel"(tab, context) {
    await tab.visit(busy());
    await tab.drawn();
    context.diagnostic(`opened in ${Math.round(await tab.run(() => performance.now()))} ms`);
    assert.match(await tab.text("#dropped"), /^Dropped [\d,]+ events/);
    assert.ok((await tab.run(() => app.trace.data.events)) > 900_000);
    await assertConsistent(tab);

    await tab.click("#findings li:last-child button");
    const stuck = (await tab.table("#goroutines")).slice(0, 2).sort((a, b) => (a.goroutine < b.goroutine ? -1 : 1));
    const whole = (await tab.text("#counts")).split(" · ")[0];
    assert.match(stuck[0].goroutine, /^never wokeG\d+ stuck on a channel$/);
    assert.match(stuck[1].goroutine, /^never wokeG\d+ stuck on a latch$/);
    assert.deepEqual([stuck[0]["chan receive"], stuck[1].CountDownLatch], [whole, whole]);

    await tab.click("#to-timeline");
    for (const zoom of [1, 30, 1_000, 30_000]) {
      const { boxes, millis } = await tab.run((zoom) => {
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
      context.diagnostic(`${millis.toFixed(1)} ms a frame at a zoom of ${zoom}`);
      const { width, height } = await tab.view();
      assert.ok(boxes < 2 * width * (height / 20), `${boxes} boxes`);
    }
  },

  async "hostile names stay text everywhere"(tab) {
    await tab.visit(hostile());
    await tab.fill("#grouping", "name");
    const names = hostileNames.map((name) => (name.length > 200 ? `${name.slice(0, 200)}…` : name));
    const groups = await tab.texts("#groups tbody bdi");
    assert.deepEqual(
      names.filter((name) => !groups.includes(name)),
      [],
    );
    await tab.click("#to-timeline");
    for (const name of names) {
      await tab.fill("#search", name);
      assert.deepEqual(await tab.texts("#goroutines tbody bdi"), [name]);
      const point = await tab.showStay(await tab.firstRunOf(name));
      await tab.mouse.move(0, 0);
      await tab.mouse.move(...point);
      await tab.drawn();
      assert.equal(await tab.text("#tooltip bdi"), name);
      await tab.mouse.click(...point);
      await tab.drawn();
      assert.equal(await tab.text("#life-title bdi"), name);
      assert.equal(await tab.text(".chip.selected bdi"), name);
    }
    assert.equal((await tab.texts("script, img")).length, 2);
    assert.equal(await tab.run(() => document.documentElement.scrollWidth), 1280);
  },

  async "an empty trace says why it is empty, and its controls work"(tab) {
    await tab.visit(empty());
    assert.match(await tab.run(() => byId("summary-pane").innerText), /^No goroutine was alive.*platform threads/);
    for (const control of ["#to-timeline", "#forward", "#play", "#zoom-in", "#timeline"]) await tab.click(control);
  },
};
