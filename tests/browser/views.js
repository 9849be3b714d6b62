// The views of grids, findings, transitions, MC/DC, mutants and the analysis.

import assert from "node:assert/strict";
import { assertText, heading, isSeen, link, pageTest } from "./browser.js";
import { byContext, hunt, long, machines, markup, ring } from "./reports.js";

pageTest("a grid's cell is reached by keyboard, and leads to its context", ring, async (page) => {
  await link(page, "See the grid").press("Enter");
  await page.getByLabel("Only rows with a gap").focus();
  for (const key of ["Tab", "ArrowDown", "ArrowDown", "ArrowRight", "ArrowRight", "Enter"]) {
    await page.keyboard.press(key);
  }
  await assertText(page.locator(".line.chosen.missed"), /pub fn to_vec/);
});

pageTest(
  "a row that only partly ran counts as having a gap",
  long + "#view=grid&name=Implementors of Sign",
  async (page) => {
    await page.getByLabel("Only rows with a gap").check();
    assert.deepEqual(await page.locator(".grid tbody tr").allTextContents(), ["sign✓◐"]);
  },
);

pageTest(
  "an overridden cell says so, and leads to the override",
  long + "#view=grid&name=Implementors of Store",
  async (page) => {
    await page.getByRole("button", { name: "free for Cloud: overridden" }).click();
    await assertText(page.getByRole("status"), /Cloud has its own free/);
    await link(page, "See its own version").click();
    await assertText(page.locator(".line.chosen"), /impl Store for Cloud.*fn free/);
  },
);

pageTest("a finding shows its calls, and leads to its source and back", hunt, async (page) => {
  await link(page, "Chunks::read breaks a law").click();
  assert.ok(await isSeen(page.locator("li.chosen h2")));
  const finding = page.locator("li", { hasText: "Iter::size_hint breaks a law" });
  await assertText(finding, /iter\(\), next\(\), size_hint\(\)/);
  await page.getByText('gives "<b>0</b>').waitFor();
  await finding.getByRole("link", { name: "src/lib.rs:38" }).click();
  await assertText(page.locator(".line.chosen"), /fn size_hint/);
  await page.locator(".line.chosen").getByRole("link", { name: "finding" }).click();
  await assertText(page.locator("li.chosen"), /Iter::size_hint/);
});

pageTest("each kind of transition leads to its methods and tests", machines, async (page) => {
  await link(page, /went from Closed to Open/).click();
  const details = page.locator(".details");
  await assertText(details, /Closed → OpenMade, but not declared.*MethodsopenTestsreopened/);
  const arrows = await Promise.all(
    ["seen", "missed", "undeclared"].map((each) => page.locator(`.arrow.is-${each}`).count()),
  );
  assert.deepEqual(arrows, [2, 1, 1]);
  await page.locator(".arrow.is-missed text").click();
  await assertText(details, /Idle → ClosedDeclared, but never made.*lead to ClosedcloseTests that get to Idleusual/);
  await link(page, "Open → Closed").click();
  await assertText(details, /Open → ClosedMade by a test/);
  await details.getByRole("link", { name: "close", exact: true }).click();
  await assertText(page.locator(".line.chosen"), /fn close/);
});

pageTest(
  "a decision shows what tests made, and the evaluation to write",
  machines + "#view=decisions",
  async (page) => {
    await assertText(
      page.locator(".facts"),
      /Aself.is_usable\(\) ✓ shown by rows \d and \dBurgent ✕ never decided alone/,
    );
    await assertText(page.locator("tr.missed"), /^✕truefalsefalsefalseWrite this one, for B and C$/);
    await link(page, "src/lib.rs:20").click();
    await assertText(page.locator(".line.chosen"), /urgent \|\|/);
  },
);

pageTest("a survivor opens as a diff", markup + "#view=mutants", async (page) => {
  await link(page, "is_loud becomes true").click();
  const mutant = page.locator(".mutant.chosen");
  await assertText(mutant.locator("summary"), /^survived/);
  await assertText(mutant.locator(".after"), /^\+ if true \{ "<img src=x onerror=alert\(1\)>"/);
});

pageTest("survivors are sorted by what they need, with their values", markup + "#view=why", async (page) => {
  const need = (title) => page.locator("section", { has: page.getByRole("heading", { name: title }) });
  await assertText(need("These need another input"), /is_loud becomes true/);
  await assertText(need("These need an assertion").locator("table", { hasText: "original" }), /It differed at/);
  await heading(page, "These could not be compared").waitFor();
});

pageTest("a check by context leads to a mutant that survives there", byContext + "#view=checks", async (page) => {
  const row = page.locator(".checks tr", { hasText: "Store::free_after" });
  await assertText(row, /checked 1\/4never run/);
  await row.getByRole("link", { name: "checked 1/4" }).click();
  await assertText(page.locator(".mutant.chosen"), /survived for Disk/);
});

pageTest("the analysis opens with its advice, and each plot explains itself", ring + "#view=analysis", async (page) => {
  await assertText(page.locator("h1 + .advice-card"), /too few tests/);
  assert.ok((await page.locator(".track .dot.adequate").count()) >= 4);
  const plots = await page.locator("section").all();
  assert.ok(plots.length >= 3);
  for (const plot of plots) assert.deepEqual(await plot.locator("dt").allTextContents(), ["Shows", "To read", "Here"]);
});

pageTest("no arrow of a large diagram passes behind a third state", machines, async (page) => {
  const hiddenPointCounts = await page.evaluate(() => {
    const boxes = placeStates(Array.from({ length: 11 }, (_, number) => `Established${number}`));
    const curves = boxes.map((from, index) => clearCurveBetween(from, boxes[(index + 2) % boxes.length], boxes));
    return curves.map((curve) => curve.filter((point) => boxes.some((box) => holds(box, point))).length);
  });
  assert.deepEqual(hiddenPointCounts, Array(11).fill(0));
});
