// The search for functions, types, files and tests.

import assert from "node:assert/strict";
import { assertText, heading, link, pageTest } from "./browser.js";
import { byContext, hunt, machines, ring } from "./reports.js";

async function searchFor(page, text) {
  await page.keyboard.press("/");
  await page.keyboard.type(text);
  await page.keyboard.press("Enter");
}

pageTest("a function is found by a key from any page, and shows its tests", ring + "#view=analysis", async (page) => {
  await searchFor(page, "to_vec");
  await assertText(page.locator(".line.chosen"), /pub fn to_vec/);
  await assertText(page.locator(".panel"), /Run by 1 testitems_are_listed/);
  await page.goBack();
  await heading(page, "Functions (1)").waitFor();
  assert.equal(await page.locator("#search").inputValue(), "to_vec");
  await page.goBack();
  await heading(page, "Which coverage is worth a gate?").waitFor();
});

pageTest("a type leads to its methods, its grid and its diagram", machines, async (page) => {
  await searchFor(page, "link");
  await link(page, "Link::close").waitFor();
  await link(page, /States of Link/).waitFor();
  await link(page, "The state diagram of Link.phase").click();
  await page.locator(".diagram").waitFor();
});

pageTest("a generic type has one page, under its plain name", hunt, async (page) => {
  await searchFor(page, "numbered");
  await heading(page, "Methods").waitFor();
  await assertText(page.locator("h1"), /^Numbered$/);
  await link(page, "Numbered<I>::size_hint").waitFor();
});

pageTest("a test leads to the source as it ran it", ring, async (page) => {
  await searchFor(page, "items_leave");
  await heading(page, /It killed \d+ mutants/).waitFor();
  assert.equal(await page.getByRole("link", { name: "Ring::to_vec", exact: true }).count(), 0);
  await link(page, /^Ring::pop$/).click();
  await assertText(page.locator(".file-figures"), /^function 3\/4/);
});

pageTest("a run of mutation has files and functions to find too", byContext, async (page) => {
  await searchFor(page, "lib.rs");
  await heading(page, "src/lib.rs").waitFor();
  await searchFor(page, "doubled");
  await assertText(page.locator(".line.chosen"), /fn doubled/);
  await searchFor(page, "no such name");
  await assertText(page.locator("main"), /No function, type, file or test/);
});
