// Drives the HTML report in Chromium, from disk. CHROMIUM names the browser, if it is not on PATH.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const root = fileURLToPath(new URL("../..", import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "ctxcov report "));
const chromiumOnPath = () => execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
const executablePath = process.env.CHROMIUM ?? chromiumOnPath();
const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

/** Runs ctxcov on a copy of a crate, and returns the URL of its HTML report. */
function makeReport(crate, ...flags) {
  const copy = mkdtempSync(join(scratch, "crate"));
  cpSync(join(root, crate), copy, { recursive: true, filter: (path) => !path.endsWith("target") });
  const args = [...flags, "--manifest-path", join(copy, "Cargo.toml"), "--html", join(copy, "report")];
  const env = { ...process.env, CTXCOV_CACHE_DIR: join(root, "target/tmp/ctxcov-cache") };
  execFileSync("cargo", ["run", "--quiet", "-p", "cargo-ctxcov", "--", ...args], { cwd: root, env, stdio: "pipe" });
  return pathToFileURL(join(copy, "report/index.html")).href;
}

/** Declares a test that starts at `url`. Any console message, error, dialog or network request fails it. */
function pageTest(name, url, steps) {
  test(name, async () => {
    const page = await browser.newPage();
    const problems = [];
    page.on("console", (message) => problems.push(message.text()));
    page.on("pageerror", (error) => problems.push(error));
    page.on("dialog", (dialog) => {
      problems.push(dialog.message());
      return dialog.dismiss();
    });
    page.on("request", (request) => {
      if (!request.url().startsWith("file:")) problems.push(request.url());
    });
    await page.goto(url);
    await steps(page);
    assert.deepEqual(problems, []);
  });
}

const state = makeReport("examples/state", "analyze");
const members = makeReport("tests/fixtures/two_members");
const hunt = makeReport("tests/fixtures/broken_laws", "hunt", "--lib");
const markup = makeReport("tests/fixtures/markup_as_text", "analyze");
const contexts = makeReport("tests/fixtures/checked_contexts", "mutate", "--by-context", "--operators", "default");

pageTest("from the overview to a gap, another context and a test", state, async (page) => {
  await page.getByRole("link", { name: "Ring::to_vec never ran in state Full", exact: true }).click();
  assert.match(await page.locator(".line.chosen.missed").textContent(), /pub fn to_vec/);
  await page.getByLabel("Context").selectOption({ label: "Partial" });
  await page.locator(".line.chosen.covered").waitFor();
  await page.reload();
  assert.match(await page.locator(".panel").textContent(), /Run by 1 test/);
  await page.locator(".panel .chips").last().getByRole("link").click();
  await page.waitForFunction(() => document.querySelector("select[aria-label=Test]").value);
  await page.goBack();
  await page.waitForFunction(() => !document.querySelector("select[aria-label=Test]").value);
});

pageTest("a survivor opens as a diff", markup, async (page) => {
  await page.getByRole("link", { name: "Mutants" }).click();
  await page.getByRole("link", { name: "is_loud becomes true" }).click();
  const mutant = page.locator(".mutant[open]");
  assert.match(await mutant.locator("summary").textContent(), /^survived/);
  assert.match(await mutant.locator(".after").textContent(), /^\+ if true \{ "<img src=x onerror=alert\(1\)>"/);
});

pageTest("survivors come with advice, and checks by context", contexts + "#view=mutants", async (page) => {
  const row = page.locator(".checks tr", { hasText: "Store::free_after" });
  assert.match(await row.textContent(), /checked 1\/4never run/);
  assert.match(await page.locator(".suggestions .advice").first().textContent(), /assert|no test/);
  await row.getByRole("link").click();
  assert.match(await page.locator(".line.chosen").textContent(), /fn free_after/);
});

pageTest("a grid's cell is reached by keyboard, and leads to its context", state, async (page) => {
  await page.getByRole("link", { name: "See the grid" }).first().press("Enter");
  await page.getByLabel("Only rows with a gap").focus();
  for (const key of ["Tab", "ArrowDown", "ArrowDown", "ArrowRight", "ArrowRight", "Enter"]) {
    await page.keyboard.press(key);
  }
  assert.match(await page.locator(".line.chosen.missed").textContent(), /pub fn to_vec/);
  await page.keyboard.press("n");
  await page.waitForFunction(() => !document.querySelector(".chosen").textContent.includes("to_vec"));
});

pageTest("the files are searched and sorted", members, async (page) => {
  const folders = () => page.locator(".tree b").allTextContents();
  await page.getByRole("button", { name: "function", exact: true }).click();
  const ascending = await folders();
  await page.keyboard.press("Enter");
  assert.equal(ascending.length, 2);
  assert.deepEqual(await folders(), ascending.toReversed());
  await page.getByLabel("Find a file").fill("SHAPES");
  await page.reload();
  assert.deepEqual(await folders(), ["shapes › shapes/src"]);
});

pageTest("the analysis has plots, and a wrong URL links to the overview", state + "#view=analysis", async (page) => {
  assert.ok((await page.locator(".track .dot.adequate").count()) >= 4);
  await page.getByRole("heading", { name: "Survival by operator" }).waitFor();
  await page.goto(state + "#view=source&file=nowhere");
  await page.getByRole("link", { name: "Go to the overview" }).waitFor();
});

pageTest("source, test names and context values stay text", markup, async (page) => {
  const showsAsText = async (text) => {
    await page.waitForFunction((text) => document.querySelector("main").textContent.includes(text), text);
    assert.equal(await page.locator("main img, main script").count(), 0);
  };
  await showsAsText(`"'><b>&amp;#`);
  await page.getByRole("link", { name: "See the grid" }).click();
  await showsAsText(`</script><img src=x onerror="alert('context')">`);
  await page.locator(".grid .partly, .grid .covered").click();
  await showsAsText(`// </script><img src=x onerror="document.title='ran'"> 'single' "double"`);
  await showsAsText(`Run by 1 test</script><img src=x onerror="alert('test')">`);
});

pageTest("a finding shows its calls, leads to its source, and keeps a result as text", hunt, async (page) => {
  const finding = page.locator("li", { hasText: "Iter::size_hint breaks a law" });
  assert.match(await finding.textContent(), /iter\(\), next\(\), size_hint\(\)/);
  await page.getByText('gives "<b>0</b>').waitFor();
  await finding.getByRole("link", { name: "src/lib.rs:38" }).click();
  assert.match(await page.locator(".line.chosen").textContent(), /fn size_hint/);
});
