// Has the JSON read by Chromium, whose format it is: by the engine behind the Performance panel of its DevTools.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { browsers, record, Tab } from "./support.js";

test("Chromium's DevTools find every P and M of the tour, and every stay on each", async (context) => {
  const json = readFileSync(record("tour.json", "--procs", "2", "examples/Tour.java").file, "utf8");
  const browser = await browsers.Chromium();
  context.after(() => browser.close());
  const tab = await Tab.open(browser);
  await tab.page.goto("devtools://devtools/bundled/devtools_app.html");

  const imported = await tab.run(async (json) => {
    const { TraceModel } = await import("./models/trace/trace.js");
    const model = TraceModel.Model.createWithAllHandlers();
    await model.parse(JSON.parse(json).traceEvents);
    const { processes, entryToNode } = model.parsedTrace().data.Renderer;
    const threads = [...processes.values()].flatMap((process) => [...process.threads.values()]);
    const staysOn = (thread) => thread.entries.filter((entry) => entry.dur > 0 && entryToNode.has(entry)).length;
    return threads.filter(({ name }) => /^[PM]\d/.test(name)).map((thread) => [thread.name, staysOn(thread)]);
  }, json);

  const entries = JSON.parse(json).traceEvents;
  const written = entries
    .filter(({ name }) => name === "thread_name")
    .map(({ tid, args }) => [args.name, entries.filter((entry) => entry.tid === tid && entry.dur > 0).length]);
  assert.ok(Object.fromEntries(written).P0 > 0);
  assert.deepEqual(Object.fromEntries(imported), Object.fromEntries(written));
});
