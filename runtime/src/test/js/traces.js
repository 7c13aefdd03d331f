// The traces that the checks open. Each is made once, for all browsers.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { directory, once, program, record } from "./support.js";

const keeping = (events) => `-J-Dgosched.trace.events=${events}`;

export const empty = once(() => record("empty.html", program("Empty.java")));
export const tour = once(() => record("tour.html", "--procs", "2", "examples/Tour.java"));
export const hogs = once(() => record("hogs.html", "--procs", "1", program("Hogs.java")));
export const known = once(() => record("known.html", "--procs", "32", program("Known.java")));
export const busy = once(() => record("busy.html", "--procs", "4", keeping(1_000_000), program("Busy.java")));
// With so long a slice, nothing preempts the goroutine that wakes the others.
const unpreempted = "-J-Dgosched.slice=60s";
export const crowd = once(() =>
  record("crowd.html", "--procs", "1", unpreempted, keeping(100_000), "examples/MillionGoroutines.java", "100000"),
);

export const hostileNames = [
  "</script><script>alert(1)</script>",
  "<img src=x onerror=alert(2)>",
  "<!--<script>",
  "\"'`\\ ${alert(3)} &amp; $& $1",
  "<!-- {script} --> {policy}",
  "__proto__",
  "\u202egnp.exe\u2028 é 日本 😀",
  "long".repeat(50_000),
];

export const hostile = once(() => {
  const list = join(directory, "names");
  writeFileSync(list, hostileNames.map((name) => Buffer.from(name).toString("base64")).join("\n"));
  return record("hostile.html", "--procs", "1", program("Hostile.java"), list);
});

const KINDS = "next local global hogs run block preempt wait end acquire release hand-off steal".split(" ");

/**
 * Puts steps of our own into a page, so that every figure is known exactly.
 * @param {[string, string, string][]} goroutines the name, origin and CPU group of G1, G2 and so on
 * @param {[number, string, {g?: number, p?: number, m?: number, why?: string, victim?: number, by?: string}][]} steps
 *   the time in milliseconds, the kind, and the rest
 */
function write(name, { procs, duration, goroutines, steps }) {
  const texts = [];
  const text = (words = "") => (texts.includes(words) ? texts.indexOf(words) : texts.push(words) - 1);
  const numbers = [
    ...goroutines.flatMap((words, i) => [i + 1, ...words.map((one) => text(one))]),
    ...steps.flatMap(([time, kind, { g = 0, p = -1, m = -1, why, victim, by }], i) => {
      const elapsed = (time - (steps[i - 1]?.[0] ?? 0)) * 1e6;
      return [elapsed, KINDS.indexOf(kind), g, p + 1, m + 1, text(why), victim ?? text(by)];
    }),
  ];
  const leb128 = (number) => (number < 0x80 ? [number] : [(number & 0x7f) | 0x80, ...leb128(number >>> 7)]);
  const data = JSON.stringify({
    ...{ program: name, procs, duration: duration * 1e6, events: steps.length, dropped: 0, opening: 0 },
    ...{ goroutines: goroutines.length, steps: steps.length, texts },
    numbers: deflateSync(Buffer.from(numbers.flatMap(leb128))).toString("base64"),
  });
  const file = join(directory, name);
  writeFileSync(file, readFileSync(empty().file, "utf8").replace(/(?<=type="application\/json">)[^<]*/, data));
  return { file };
}

/**
 * | G | Running | Queued | Preempted | Blocked | Waiting |
 * |---|---|---|---|---|---|
 * | 1 main | 12 | 2 | | | 60 chan receive, then 26 select to the end |
 * | 2 reader | 4 | 4 | | 40 | |
 * | 3 hog | 45 | 17 | 5 | | |
 * | 4 napper | 3 | 11 | | | 20 sleep, 9 CountDownLatch |
 */
export const scripted = once(() =>
  write("scripted.html", {
    procs: 2,
    duration: 100,
    goroutines: [
      ["main", "App.java:1", "default"],
      ["reader", "App.java:2", "default"],
      ["hog", "App.java:2", "reports"],
      ["napper", "App.java:4", "reports"],
    ],
    steps: [
      [0, "global", { g: 1, why: "spawned" }],
      [1, "acquire", { p: 0, m: 0 }],
      [1, "run", { g: 1, p: 0, m: 0 }],
      [2, "local", { g: 2, p: 0, m: 0, why: "spawned" }],
      [2, "local", { g: 3, p: 0, m: 0, why: "spawned" }],
      [3, "next", { g: 4, p: 0, m: 0, why: "spawned" }],
      [5, "acquire", { p: 1, m: 1 }],
      [5, "steal", { p: 1, m: 1, victim: 0 }],
      [5, "local", { g: 3, p: 1, m: 1, why: "stolen" }],
      [5, "next", { g: 2, p: 1, m: 1, why: "stolen" }],
      [6, "run", { g: 2, p: 1, m: 1 }],
      [9, "block", { g: 2, p: 1, m: 1 }],
      [11, "wait", { g: 1, m: 0, why: "chan receive" }],
      [11, "run", { g: 4, p: 0, m: 0 }],
      [12, "wait", { g: 4, m: 0, why: "sleep" }],
      [17, "hand-off", { g: 2, p: 1, m: 1 }],
      [19, "acquire", { p: 1, m: 2 }],
      [19, "run", { g: 3, p: 1, m: 2 }],
      [32, "next", { g: 4, p: 0, m: 0, why: "woken" }],
      [33, "run", { g: 4, p: 0, m: 0 }],
      [34, "wait", { g: 4, m: 0, why: "CountDownLatch" }],
      [43, "global", { g: 4, why: "woken", by: "helper" }],
      [45, "run", { g: 4, p: 0, m: 0 }],
      [46, "end", { g: 4, m: 0 }],
      [47, "release", { p: 0, m: 0 }],
      [49, "acquire", { p: 0, m: 1 }],
      [49, "run", { g: 2, p: 0, m: 1, why: "returned" }],
      [50, "end", { g: 2, m: 1 }],
      [55, "preempt", { g: 3, p: 1, m: 2 }],
      [55, "release", { g: 3, p: 1, m: 2 }],
      [60, "acquire", { p: 1, m: 2 }],
      [60, "run", { g: 3, p: 1, m: 2, why: "resumed" }],
      [69, "end", { g: 3, m: 2 }],
      [71, "global", { g: 1, why: "woken", by: "helper" }],
      [72, "run", { g: 1, p: 0, m: 1 }],
      [74, "wait", { g: 1, m: 1, why: "select" }],
    ],
  }),
);

/** G1 has 751 moves on P0. Then a steal, a hand-off and a preemption happen far down among 32 Ps. */
export const wide = once(() =>
  write("wide.html", {
    procs: 32,
    duration: 800,
    goroutines: [...Array(120).keys()].map((i) => [`a goroutine with a long name ${i}`, "App.java:1", "default"]),
    steps: [
      [0, "acquire", { p: 0, m: 0 }],
      ...[...Array(250).keys()].flatMap((i) => [
        [3 * i, "next", { g: 1, p: 0, m: 0, why: "woken" }],
        [3 * i + 1, "run", { g: 1, p: 0, m: 0 }],
        [3 * i + 2, "wait", { g: 1, m: 0, why: "sleep" }],
      ]),
      [750, "end", { g: 1, m: 0 }],
      ...[...Array(119).keys()].map((i) => [751, "local", { g: i + 2, p: 29, why: "spawned" }]),
      [760, "acquire", { p: 30, m: 1 }],
      [760, "steal", { p: 30, m: 1, victim: 29 }],
      [760, "next", { g: 2, p: 30, m: 1, why: "stolen" }],
      [761, "run", { g: 2, p: 30, m: 1 }],
      [762, "block", { g: 2, p: 30, m: 1 }],
      [763, "hand-off", { g: 2, p: 30, m: 1 }],
      [764, "acquire", { p: 30, m: 2 }],
      [765, "run", { g: 3, p: 30, m: 2 }],
      [780, "preempt", { g: 3, p: 30, m: 2 }],
      [780, "release", { g: 3, p: 30, m: 2 }],
    ],
  }),
);
