// Every view passes axe-core, and fits the window, narrow and wide, light and dark.

import assert from "node:assert/strict";
import axe from "axe-core";
import { pageTest } from "./browser.js";
import { byContext, hunt, long, machines, markup, ring } from "./reports.js";

const VIEWS = [
  [machines, "overview"],
  [machines, "transitions"],
  [machines, "decisions"],
  [machines, "type&name=Link"],
  [machines, "search&text=o"],
  [hunt, "findings"],
  [long, "grids"],
  [long, "grid&name=Implementors of Store"],
  [long, "test&name=fails"],
  [ring, "analysis"],
  [ring, "source&file=src/lib.rs&line=27"],
  [markup, "why"],
  [byContext, "mutants"],
  [byContext, "checks"],
];

for (const [report, view] of VIEWS) {
  pageTest(`the view ${view} is accessible, and fits 320 pixels`, `${report}#view=${view}`, async (page) => {
    assert.doesNotMatch(await page.locator("h1").textContent(), /no such page/);
    await page.evaluate(axe.source);
    for (const [width, colorScheme] of [
      [320, "dark"],
      [1280, "light"],
    ]) {
      await page.setViewportSize({ width, height: 800 });
      await page.emulateMedia({ colorScheme });
      const { violations } = await page.evaluate(() => axe.run({ preload: false }));
      const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
      assert.deepEqual(
        serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
        [],
      );
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `wider than ${width}`);
    }
  });
}
