// The source view.

import assert from "node:assert/strict";
import { assertText, heading, isSeen, link, pageTest } from "./browser.js";
import { long, ring, sampled } from "./reports.js";

const SOURCE = "#view=source&file=src/lib.rs";
const focusedLine = (page) => page.evaluate(() => document.activeElement.closest(".line.chosen")?.dataset.line);

pageTest("from the overview to a gap, another context and a test", ring, async (page) => {
  await link(page, "Ring::to_vec never ran in state Full").click();
  await assertText(page.locator(".line.chosen.missed"), /pub fn to_vec/);
  await page.getByLabel("Context").selectOption({ label: "Partial" });
  await page.locator(".line.chosen.covered").waitFor();
  await page.reload();
  await assertText(page.locator(".panel"), /Run by 1 test/);
  await page.locator(".panel .chips").last().getByRole("link").click();
  await page.waitForFunction(() => document.querySelector("select[aria-label=Test]").value);
  await page.goBack();
  await page.waitForFunction(() => !document.querySelector("select[aria-label=Test]").value);
});

pageTest("the file's figures follow the chosen context and test", ring + SOURCE, async (page) => {
  const figures = page.locator(".file-figures");
  await assertText(figures, /^function 4\/4/);
  await page.getByLabel("Context").selectOption({ label: "Full" });
  await assertText(figures, /^function 2\/3/);
  await page.getByLabel("Test", { exact: true }).selectOption({ label: "items_are_listed" });
  await assertText(figures, /^function 0\/3/);
});

pageTest("a mutant that was not tried does not look detected", sampled + SOURCE, async (page) => {
  await assertText(page.locator(".file-figures"), /\d+ mutants not tried/);
  const line = page.locator(".line", { has: page.locator(".untried"), hasNotText: "detected" }).first();
  await line.locator("code").click();
  await assertText(page.locator(".mutant .untried"), /^not tried$/);
  assert.equal(await page.locator(".mutant .covered").count(), 0);
});

pageTest(
  "a link to a mutant brings it into view and marks it",
  ring + "#view=test&name=items_are_listed",
  async (page) => {
    await page.setViewportSize({ width: 800, height: 420 });
    await page.getByRole("button", { name: /Show \d+ more/ }).click();
    const mutantLink = page.locator("a[href*=mutant]").last();
    const change = await mutantLink.textContent();
    await mutantLink.click();
    const summary = page.locator(".mutant.chosen[open] > summary");
    assert.ok((await summary.textContent()).endsWith(change));
    assert.ok(await isSeen(summary));
  },
);

pageTest(
  "a long file keeps its name in view, and Back returns to the same line",
  long + SOURCE + "&line=3000",
  async (page) => {
    const line = page.locator('[data-line="3000"]');
    assert.ok(await isSeen(line));
    assert.ok(await isSeen(heading(page, "src/lib.rs")));
    await page.evaluate(() => scrollBy(0, 50));
    const { y } = await line.boundingBox();
    await page.evaluate(() => (location.hash = "view=grids"));
    await heading(page, "Grids").waitFor();
    await page.goBack();
    await line.waitFor();
    assert.ok(Math.abs((await line.boundingBox()).y - y) < 2);
  },
);

pageTest("two contexts of one name are told apart", long + SOURCE, async (page) => {
  const options = await page.getByLabel("Context").locator("option").allTextContents();
  assert.deepEqual(options.filter((name) => name.includes("Idle")).sort(), ["Idle (Engine)", "Idle (Fan)"]);
});

pageTest("the focus follows n and p, and they start from the focus", long + SOURCE + "&line=3000", async (page) => {
  await page.locator(".line.chosen").waitFor();
  const go = async (key) => {
    const before = await page.locator(".line.chosen").getAttribute("data-line");
    await page.keyboard.press(key);
    await page.locator(`.line.chosen:not([data-line="${before}"])`).waitFor();
    assert.ok(await isSeen(page.locator(".line.chosen")));
    return Number(await focusedLine(page));
  };
  const first = await go("n");
  assert.equal(await go("n"), first + 21);
  assert.equal(await go("p"), first);
  for (let step = 0; step < 22; step += 1) await page.keyboard.press("ArrowDown");
  assert.equal(await go("n"), first + 42);
});

pageTest(
  "a click on a line leaves the other lines as they are, and that line in place",
  long + SOURCE,
  async (page) => {
    const other = await page.locator('[data-line="4000"]').elementHandle();
    await page.locator('[data-line="4"] + .line code').click();
    await page.locator('[data-line="5"] + .panel').waitFor();
    const line = page.locator('[data-line="6"]');
    const { y } = await line.boundingBox();
    await line.locator("code").click();
    await page.locator('[data-line="6"] + .panel').waitFor();
    assert.equal(await page.locator(".panel").count(), 1);
    assert.ok((await line.boundingBox()).y <= y && (await isSeen(line)));
    assert.ok(await other.evaluate((node) => node.isConnected));
  },
);
