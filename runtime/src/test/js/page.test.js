// Runs every check of the page in each browser.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import answers from "./checks/answers.js";
import controls from "./checks/controls.js";
import programs from "./checks/programs.js";
import { browsers, Tab } from "./support.js";

for (const [name, launch] of Object.entries(browsers)) {
  describe(name, () => {
    let browser;
    let tab;
    before(async () => (tab = await Tab.open((browser = await launch()))));
    after(() => browser.close());

    for (const [title, check] of Object.entries({ ...answers, ...controls, ...programs })) {
      test(`${name}: ${title}`, async (context) => {
        await check(tab, context);
        await tab.drawn();
        assert.deepEqual(tab.trouble, [], "the page may raise no error, open no dialog and make no request");
      });
    }
  });
}
