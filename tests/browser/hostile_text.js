// Markup in the source, and in the names of tests, contexts and states, stays text in every view.

import assert from "node:assert/strict";
import { assertText, pageTest } from "./browser.js";
import { markup } from "./reports.js";

const TEST = `</script><img src=x onerror="alert('test')">`;

const VIEWS = [
  ["view=overview", /"'><b>&amp;#/],
  ["view=grid&name=Your contexts", /<img src=x onerror="alert\('context'\)">/],
  ["view=source&file=src/lib.rs&line=9", /document.title='ran'[^]*Run by 1 test<\/script><img/],
  ["view=transitions", /<\/text><img src=x>[^]*alert\('test'\)/],
  ["view=decisions", /text == "<img src=x onerror=alert\(4\)>"/],
  ["view=mutants", /alert\('test'\)/],
  ["view=why", /alert\('test'\)/],
  ["view=checks", /<\/text><img src=x>/],
  ["view=search&text=<img", /Tests \(1\)<\/script><img/],
  [new URLSearchParams({ view: "test", name: TEST }), /^<\/script><img/],
];

for (const [route, text] of VIEWS) {
  pageTest(`text stays text in ${route}`, `${markup}#${route}`, async (page) => {
    await assertText(page.locator("main"), text);
    assert.equal(await page.locator("main img, main script").count(), 0);
  });
}
