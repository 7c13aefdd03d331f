// Makes traces as a user would, and opens them in the browsers of this machine.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

export const root = resolve(import.meta.dirname, "../../../..");

export const directory = mkdtempSync(join(tmpdir(), "gosched-traces-"));
process.on("exit", () => rmSync(directory, { recursive: true }));

/** @param {string} name */
export const program = (name) => join(import.meta.dirname, "programs", name);

/**
 * Gives the trace's file and what the program printed.
 * @param {string} name of the file @param {...string} command what follows `bin/gosched run`
 */
export function record(name, ...command) {
  const file = join(directory, name);
  const options = { cwd: root, stdio: "pipe", encoding: "utf8", timeout: 120_000 };
  return { file, output: execFileSync("bin/gosched", ["run", "--trace", file, ...command], options) };
}

/** Makes a value when it is first asked for. */
export function once(make) {
  let value;
  return () => (value ??= make());
}

const onPath = (command) => execFileSync("which", [command], { encoding: "utf8" }).trim();

export const browsers = {
  Chromium: () =>
    puppeteer.launch({
      executablePath: process.env.CHROMIUM ?? onPath("chromium"),
      args: [
        ...["--disable-gpu", "--disable-quic", "--disable-component-update", "--force-prefers-reduced-motion"],
        ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
      ],
    }),
  Firefox: () =>
    puppeteer.launch({
      browser: "firefox",
      executablePath: process.env.FIREFOX ?? onPath("firefox-esr"),
      extraPrefsFirefox: { "ui.prefersReducedMotion": 1 },
    }),
};

/** One tab, which shows trace after trace. Functions given to `run` run in the page, where `app` is the viewer. */
export class Tab {
  /** Every error, dialog and request since the last visit began. */
  trouble = [];

  /** @param {import("puppeteer-core").Browser} browser */
  static async open(browser) {
    const tab = new Tab();
    const page = (tab.page = await browser.newPage());
    page.on("pageerror", (error) => tab.trouble.push(error.stack));
    page.on("console", (message) => message.type() === "error" && tab.trouble.push(message.text()));
    page.on("dialog", (dialog) => tab.trouble.push(dialog.message()) && dialog.dismiss());
    // Firefox loads the font of its own number fields from a data URL.
    page.on("request", (request) => {
      if (request.url() !== tab.url && !request.url().startsWith("data:font/")) tab.trouble.push(request.url());
    });
    return Object.assign(tab, { mouse: page.mouse, keyboard: page.keyboard });
  }

  /** @param {{file: string}} trace */
  async visit({ file }, { view = "summary", width = 1280, height = 760, deviceScaleFactor = 1 } = {}) {
    this.url = pathToFileURL(file).href;
    this.trouble = [];
    await this.page.setViewport({ width, height, deviceScaleFactor });
    await this.page.goto(this.url);
    await this.run(async () => void Object.assign(window, { app: await viewer }));
    if (view !== "summary") await this.click(`#to-${view}`);
  }

  run(action, ...args) {
    return this.page.evaluate(action, ...args);
  }

  /** Waits until what was asked of the page has been drawn. */
  drawn() {
    return this.run(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done()))));
  }

  async until(condition, ...args) {
    for (const end = Date.now() + 20_000; !(await this.run(condition, ...args)); await setTimeout(20)) {
      assert.ok(Date.now() < end, `never ${condition}`);
    }
  }

  /** With the mouse, on the first match that holds some text. @param {string} selector */
  async click(selector, text = "") {
    const point = await this.run(
      (selector, text) => {
        const target = [...document.querySelectorAll(selector)].find((one) => one.textContent.includes(text));
        target.scrollIntoView({ block: "nearest", inline: "nearest" });
        const box = target.getBoundingClientRect();
        return [box.x + Math.min(box.width / 2, 40), box.y + box.height / 2];
      },
      selector,
      text,
    );
    await this.mouse.click(...point);
    await this.drawn();
  }

  async press(key) {
    await this.keyboard.press(key);
    await this.drawn();
  }

  /** Gives a field or a menu a value, as if it had been typed or picked. */
  fill(selector, value) {
    return this.run(
      (selector, value) => {
        const field = Object.assign(document.querySelector(selector), { value });
        for (const type of ["input", "change"]) field.dispatchEvent(new Event(type));
      },
      selector,
      value,
    );
  }

  texts(selector) {
    return this.run((selector) => [...document.querySelectorAll(selector)].map((one) => one.textContent), selector);
  }

  async text(selector) {
    return (await this.texts(selector))[0];
  }

  /** The texts of each row's cells. */
  rows(selector) {
    const cells = (selector) =>
      [...document.querySelectorAll(`${selector} tr`)].map((row) => [...row.cells].map((cell) => cell.textContent));
    return this.run(cells, selector);
  }

  /** Each row as an object, keyed by the headings. */
  async table(selector) {
    const [headings, ...rows] = await this.rows(selector);
    return rows.map((row) => Object.fromEntries(row.map((cell, i) => [headings[i], cell])));
  }

  view() {
    return this.run(() => ({ ...app.timeline.view }));
  }

  /** The step at which a G of that name first runs. */
  firstRunOf(name) {
    return this.run((name) => {
      const { trace } = app;
      return trace.kind.findIndex((kind, step) => kind === Kind.RUNNING && trace.name(trace.g[step]) === name);
    }, name);
  }

  /** Fills the timeline with one stay of a G, and gives a point of the window in it. */
  async showStay(step) {
    const point = await this.run((step) => {
      const { trace, lanes, timeline } = app;
      timeline.show(trace.time[step], trace.end(step) - trace.time[step]);
      const box = byId("timeline").getBoundingClientRect();
      const x = timeline.view.x((trace.time[step] + trace.end(step)) / 2);
      return [box.x + x, box.y + lanes.ps[trace.p[step]].top + LANE / 2 - byId("lanes").scrollTop];
    }, step);
    await this.drawn();
    return point;
  }
}

/** Reads a duration as the page shows it, in milliseconds. @param {string} text */
export function millis(text) {
  const [, number, unit] = /([\d,.]+) ?(ns|µs|ms|s)?$/.exec(text);
  return Number(number.replaceAll(",", "")) * ({ ns: 1e-6, µs: 1e-3, s: 1e3 }[unit] ?? 1);
}
