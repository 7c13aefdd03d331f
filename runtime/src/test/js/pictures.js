// Redraws docs/images from fresh traces of examples/Tour.java. Needs pngquant.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { drawn, launch, open, record, root } from "./support.js";

// Neither the optimizing compiler nor the browser may compete with the program for its cores.
const scenes = ["stealing", "hand-off", "preemption"];
const traceOf = (...some) => record("--procs", "2", "-J-XX:TieredStopAtLevel=1", "examples/Tour.java", ...some);
const files = scenes.map((scene) => traceOf(scene));
const wholeTour = traceOf();
const browser = await launch();

/** Shows the time from the start of the first goroutine after main. @param {string} file */
async function tour(file, width, height) {
  const { page } = await open(browser, file, { viewport: { width, height }, deviceScaleFactor: 1.5 });
  await page.evaluate(() => {
    const start = app.trace.time[app.trace.firstMove[1]] - 1e6;
    app.timeline.show(start, app.trace.time.at(-1) + 1e6 - start);
  });
  return page;
}

/** @param {import("playwright-core").Page} page @param {string} selector @param {string} name */
async function save(page, selector, name) {
  const path = join(root, "docs/images", `${name}.png`);
  await drawn(page);
  await page.locator(selector).screenshot({ path });
  execFileSync("pngquant", ["--force", "--nofs", "--strip", "--output", path, "128", path]);
}

/** Takes the replay into a steal of several Gs. @param {import("playwright-core").Page} page */
function goToSteal(page) {
  return page.evaluate(() => {
    const { trace, lanes, focus } = app;
    const large = lanes.arrows.steal.find((step) => trace.kind[step + 2] === Kind.LOCAL_QUEUE);
    focus.goTo((large ?? lanes.arrows.steal[0]) + 2, "stay");
  });
}

for (const [i, scene] of scenes.entries()) {
  const page = await tour(files[i], 1000, 900);
  await page.setChecked("#show-wake", scene !== "stealing");
  await save(page, "#lanes", scene);
  if (scene !== "stealing") continue;
  await page.setViewportSize({ width: 1240, height: 620 });
  await goToSteal(page);
  await save(page, "#replay-pane", "replay");
}

const page = await tour(wholeTour, 1280, 750);
await goToSteal(page);
await save(page, "body", "trace");
await browser.close();
