// Redraws docs/images from fresh traces of examples/Tour.java. Needs pngquant.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { drawn, launch, open, record, root } from "./support.js";

const browser = await launch();

/** Shows the time from the start of the first goroutine after main. @param {string[]} scenes */
async function tour(scenes, width, height) {
  const file = record("--procs", "2", "examples/Tour.java", ...scenes);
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

/** Takes the replay to the move of the first G that is stolen. @param {import("playwright-core").Page} page */
function goToSteal(page) {
  return page.evaluate(() => {
    const { trace, lanes, focus } = app;
    const large = lanes.arrows.steal.find((step) => trace.kind[step + 1] === Kind.LOCAL_QUEUE);
    focus.goTo((large ?? lanes.arrows.steal[0]) + 1, "stay");
  });
}

for (const scene of ["stealing", "hand-off", "preemption"]) {
  const page = await tour([scene], 1000, 900);
  await page.setChecked("#show-wake", scene !== "stealing");
  await save(page, "#lanes", scene);
  if (scene !== "stealing") continue;
  await page.setViewportSize({ width: 1240, height: 620 });
  await goToSteal(page);
  await save(page, "#replay-pane", "replay");
}

const page = await tour([], 1280, 760);
await page.evaluate(() => app.focus.goTo(app.lanes.arrows.preempt.at(-4), "stay"));
await save(page, "body", "trace");
await browser.close();
