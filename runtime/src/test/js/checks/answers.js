// The page's answers, on a trace whose figures traces.js lists.

import assert from "node:assert/strict";
import { scripted } from "../traces.js";

const pick = (rows, ...columns) => rows.map((row) => columns.map((column) => row[column]));
const PHASES = ["running", "queued", "preempted", "blocked", "waiting"];

export default {
  async "it opens on where the time went"(tab) {
    await tab.visit(scripted());
    assert.deepEqual(await tab.rows("#totals"), [
      ["running on a P", "64 ms", "24.8%"],
      ["queued waiting for a P", "34 ms", "13.2%"],
      ["preempted stopped for others", "5 ms", "1.9%"],
      ["blocked in a call that holds its M", "40 ms", "15.5%"],
      ["waiting parked until woken", "115 ms", "44.6%"],
      ["chan receive", "60 ms", "23.3%"],
      ["select", "26 ms", "10.1%"],
      ["sleep", "20 ms", "7.8%"],
      ["CountDownLatch", "9 ms", "3.5%"],
    ]);
    assert.deepEqual(await tab.texts("#findings li"), [
      "Goroutines ran for 64 ms, which is 32% of what 2 Ps could do.",
      "The longest wait for a P took 17 ms, in G3 hog.",
      "The longest preemption took 5 ms, in G3 hog.",
      "The longest blocking call took 40 ms, in G2 reader.",
      "1 goroutine never woke from a wait before the trace ended.",
    ]);
    await tab.click("#findings button", "1 goroutine");
    assert.deepEqual(pick(await tab.table("#goroutines"), "goroutine", "never woke"), [["never wokeG1 main", "26 ms"]]);
  },

  async "time is summed by origin and by CPU group, and a group lists its goroutines"(tab) {
    await tab.visit(scripted());
    assert.deepEqual(pick(await tab.table("#groups"), "origin", "goroutines", ...PHASES, "sleep"), [
      ["App.java:2", "2", "49 ms", "21 ms", "5 ms", "40 ms", "0", "0"],
      ["App.java:1", "1", "12 ms", "2 ms", "0", "0", "86 ms", "0"],
      ["App.java:4", "1", "3 ms", "11 ms", "0", "0", "29 ms", "20 ms"],
    ]);
    await tab.fill("#grouping", "CPU group");
    assert.deepEqual(pick(await tab.table("#groups"), "CPU group", "life", "never woke", ...PHASES), [
      ["reports", "110 ms", "0", "48 ms", "28 ms", "5 ms", "0", "29 ms"],
      ["default", "148 ms", "1", "16 ms", "6 ms", "0", "40 ms", "86 ms"],
    ]);
    await tab.click("#groups tbody tr", "reports");
    assert.deepEqual(await tab.texts("#goroutines tbody bdi"), ["hog", "napper"]);
  },

  async "the goroutines sort by every column, both ways"(tab) {
    await tab.visit(scripted());
    const orders = {
      life: "main hog reader napper",
      running: "hog main reader napper",
      queued: "hog napper reader main",
      preempted: "hog main reader napper",
      blocked: "reader main hog napper",
      waiting: "main napper reader hog",
      sleep: "napper main reader hog",
      "never woke": "main reader hog napper",
    };
    const order = async () => (await tab.texts("#goroutines tbody bdi")).join(" ");
    for (const [column, expected] of Object.entries(orders)) {
      await tab.click("#goroutines th button", column);
      assert.equal(await order(), expected, column);
    }
    await tab.click("#goroutines th button", "never woke");
    assert.equal(await order(), "reader hog napper main");
  },

  async "a goroutine's longest waits say who ended each, and a click zooms there"(tab) {
    await tab.visit(scripted());
    await tab.click("#goroutines tbody tr", "napper");
    assert.deepEqual(await tab.rows("#waits"), [
      ["sleep: woken by its timer", "20 ms"],
      ["CountDownLatch: woken by the thread helper", "9 ms"],
      ["queued: P0 took it after G1 main", "8 ms"],
      ["queued: P0 took it", "2 ms"],
      ["queued: P0 took it", "1 ms"],
    ]);
    await tab.click("#waits tr", "sleep");
    const { start, span } = await tab.view();
    assert.deepEqual([start, span], [10e6, 24e6]);
    assert.match(await tab.text("#sentence"), /^G4 parks \(sleep\)/);
    assert.ok(await tab.run(() => byId("timeline").checkVisibility()));
  },

  async "a preempted goroutine has the same figures in its row and in its panel"(tab) {
    await tab.visit(scripted());
    assert.deepEqual(pick(await tab.table("#goroutines"), "queued", "preempted")[0], ["17 ms", "5 ms"]);
    await tab.click("#goroutines tbody tr", "hog");
    assert.deepEqual(await tab.texts("#life .legend > span"), ["running 45 ms", "queued 17 ms", "preempted 5 ms"]);
  },

  async "steals and hand-offs are told in whole sentences"(tab) {
    await tab.visit(scripted(), { view: "timeline" });
    await tab.click("#next-steal");
    assert.equal(await tab.text("#sentence"), "M1 steals 2 goroutines from P0 for its own P1.");
    await tab.click("#next-hand-off");
    assert.equal(await tab.text("#sentence"), "P1 is handed off, since G2 blocks M1 for 40 ms. M2 gets it 2 ms later.");
    assert.deepEqual(await tab.texts("[data-title^='Ms with no P'] .chip b"), ["G2 on M1"]);
  },
};
