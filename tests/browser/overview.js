// The overview: gates, failed tests, suggestions and the tree of files.

import assert from "node:assert/strict";
import { assertText, heading, link, pageTest } from "./browser.js";
import { long, machines, workspace } from "./reports.js";

pageTest(
  "findings come first, then the missed gate with its causes, then the tests to write",
  machines,
  async (page) => {
    assert.deepEqual((await page.locator("h2").allTextContents()).slice(0, 3), [
      "Findings",
      "Gates",
      "What to test next",
    ]);
    const gates = page.locator(".notice");
    await assertText(gates.first(), /^✕ Gate missed: state.dependent at 100%/);
    await assertText(gates.last(), /^✓ Gate passed: function at 50%/);
    await gates
      .first()
      .getByRole("button", { name: /Show \d+ more/ })
      .click();
    await gates.first().getByRole("link", { name: "Link::is_idle never ran in state Closed" }).click();
    await assertText(page.locator(".line.chosen"), /fn is_idle/);
  },
);

pageTest("a failed test leads to its output", long, async (page) => {
  await page.locator(".notice.bad").getByRole("link", { name: "fails" }).click();
  await assertText(page.locator("main pre"), /panicked at[^]*<img src=x/);
});

pageTest("the functions that a heading only counts can be listed", long, async (page) => {
  await page
    .getByRole("button", { name: /Show \d+ more/ })
    .first()
    .click();
  const item = page.locator(".suggestions > li", { hasText: "and 197 more never ran" });
  await item.getByText("All 200 gaps").click();
  await item.getByRole("button", { name: "Show 180 more" }).click();
  await item.getByRole("link", { name: "unused_199 never ran" }).click();
  await assertText(page.locator(".line.chosen"), /unused_199/);
});

pageTest("a workspace's files are searched and sorted", workspace, async (page) => {
  const folders = () => page.locator(".tree [aria-expanded]").allTextContents();
  await page.getByRole("button", { name: "function", exact: true }).click();
  const ascending = await folders();
  await page.keyboard.press("Enter");
  assert.equal(ascending.length, 2);
  assert.deepEqual(await folders(), ascending.toReversed());
  await page.getByLabel("Find a file").fill("SHAPES");
  await page.reload();
  assert.deepEqual(await folders(), ["shapes › shapes/src"]);
});

pageTest("Back finds the folders, the scroll position and the focus as they were", workspace, async (page) => {
  await page.setViewportSize({ width: 900, height: 400 });
  const folder = page.getByRole("button", { name: "api › api/src" });
  await folder.click();
  const file = page.locator(".tree").getByRole("link", { name: "lib.rs" });
  await file.scrollIntoViewIfNeeded();
  const before = await page.evaluate(() => scrollY);
  await file.click();
  await heading(page, "shapes/src/lib.rs").waitFor();
  await page.goBack();
  assert.equal(await folder.getAttribute("aria-expanded"), "false");
  assert.ok(before > 0);
  assert.equal(await page.evaluate(() => scrollY), before);
  assert.ok(await file.evaluate((node) => node === document.activeElement));
});

pageTest("a wrong URL links to the overview", workspace + "#view=source&file=nowhere", async (page) => {
  await link(page, "Go to the overview").click();
  await heading(page, "What to test next").waitFor();
});

pageTest("a warning with a long list of tests opens", workspace, async (page) => {
  await page.evaluate(() => MAIN.prepend(cautionNotice("these vary: " + "`a_test`, ".repeat(99) + "`the_last`")));
  const last = page.getByText("the_last");
  assert.equal(await last.isVisible(), false);
  await page.locator(".caution summary").click();
  assert.equal(await last.isVisible(), true);
});
