// Makes traces as a user would, and opens them in Chromium with the network off.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const root = resolve(import.meta.dirname, "../../../..");

export const directory = mkdtempSync(join(tmpdir(), "gosched-traces-"));
process.on("exit", () => rmSync(directory, { recursive: true }));
let traces = 0;

/** Gives the page's file. @param {...string} command what follows `bin/gosched run` */
export function record(...command) {
  const file = join(directory, `${traces++}.html`);
  execFileSync("bin/gosched", ["run", "--trace", file, ...command], { cwd: root, stdio: "pipe", timeout: 120_000 });
  return file;
}

export function launch() {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/**
 * `trouble` collects every error, dialog and request.
 * @param {import("playwright-core").Browser} browser
 * @param {string} file
 * @param {import("playwright-core").BrowserContextOptions} options
 */
export async function open(browser, file, options = {}) {
  const defaults = { viewport: { width: 1280, height: 760 }, offline: true, reducedMotion: "reduce" };
  const page = await browser.newPage({ ...defaults, ...options });
  const url = pathToFileURL(file).href;
  const trouble = [];
  page.on("pageerror", (error) => trouble.push(error.stack));
  page.on("console", (message) => message.type() === "error" && trouble.push(message.text()));
  page.on("dialog", (dialog) => trouble.push(dialog.message()) && dialog.dismiss());
  page.on("request", (request) => request.url() === url || trouble.push(request.url()));
  await page.goto(url);
  await page.evaluate(async () => void Object.assign(window, { app: await viewer }));
  return { page, trouble };
}

/** Waits until what was asked of the page has been drawn. @param {import("playwright-core").Page} page */
export function drawn(page) {
  return page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
}
