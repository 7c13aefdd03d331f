// Redraws docs/images from fresh traces of examples/Tour.java. Needs pngquant.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { browsers, record, root, Tab } from "./support.js";

// Neither the optimizing compiler nor the browser may compete with the program for its cores.
const scenes = ["stealing", "hand-off", "preemption"];
const traceOf = (name, ...some) =>
  record(`${name}.html`, "--procs", "2", "-J-XX:TieredStopAtLevel=1", "examples/Tour.java", ...some);
const traces = scenes.map((scene) => traceOf(scene, scene));
const wholeTour = traceOf("tour");
const browser = await browsers.Chromium();
const tab = await Tab.open(browser);

/** Shows the time from the start of the first goroutine after main. */
async function visit(trace, view, width, height) {
  await tab.visit(trace, { view, width, height, deviceScaleFactor: 1.5 });
  await tab.run(() => {
    const start = app.trace.time[app.trace.firstMove[1]] - 1e6;
    app.timeline.show(start, app.trace.time.at(-1) + 1e6 - start);
  });
}

/** @param {string} selector @param {string} name */
async function save(selector, name) {
  const path = join(root, "docs/images", `${name}.png`);
  await tab.mouse.move(0, 0);
  await tab.drawn();
  await (await tab.page.$(selector)).screenshot({ path, captureBeyondViewport: false });
  execFileSync("pngquant", ["--force", "--nofs", "--strip", "--output", path, "128", path]);
}

/** Takes the replay into the largest steal. */
function goToSteal() {
  return tab.run(() => {
    const [[step, count]] = [...app.lanes.stolen].sort((a, b) => b[1] - a[1]);
    app.focus.goTo(step + Math.min(count, 2), "stay");
  });
}

for (const [i, scene] of scenes.entries()) {
  await visit(traces[i], "timeline", 1370, 900);
  if (scene === "stealing") await tab.click("#show-wake");
  await save("#lanes", scene);
}

await visit(traces[0], "timeline", 1370, 680);
await goToSteal();
await save("#replay-pane", "replay");

await visit(wholeTour, "summary", 1370, 800);
await tab.fill("#grouping", "name");
await tab.run(() => app.focus.choose([...app.trace.id.keys()].find((g) => app.trace.name(g) === "consumer")));
await save("body", "summary");
await tab.click("#to-timeline");
await tab.run(() => app.focus.choose(NONE));
await goToSteal();
await save("body", "trace");
await browser.close();
