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
const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

function report(crate, ...flags) {
  const copy = mkdtempSync(join(scratch, "crate"));
  cpSync(join(root, crate), copy, { recursive: true, filter: (path) => !path.endsWith("target") });
  const own = [...flags, "--manifest-path", join(copy, "Cargo.toml"), "--html", join(copy, "report")];
  const env = { ...process.env, CTXCOV_CACHE_DIR: join(root, "target/tmp/ctxcov-cache") };
  execFileSync("cargo", ["run", "--quiet", "-p", "cargo-ctxcov", "--", ...own], { cwd: root, env, stdio: "pipe" });
  return pathToFileURL(join(copy, "report/index.html")).href;
}

/** Opens a report, and fails the test on any error, dialog or request that leaves the disk. */
function inReport(name, address, steps) {
  test(name, async () => {
    const [page, troubles] = [await browser.newPage(), []];
    page.on("console", (message) => troubles.push(message.text()));
    page.on("pageerror", (error) => troubles.push(error));
    page.on("dialog", (dialog) => (troubles.push(dialog.message()), dialog.dismiss()));
    page.on("request", (request) => request.url().startsWith("file:") || troubles.push(request.url()));
    await page.goto(address);
    await steps(page);
    assert.deepEqual(troubles, []);
  });
}

const state = report("examples/state", "analyze");
const members = report("tests/fixtures/two_members");
const markup = report("tests/fixtures/markup_as_text", "analyze");

inReport("from the overview to a gap, another context and a test", state, async (page) => {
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

inReport("a survivor opens as a diff", markup, async (page) => {
  await page.getByRole("link", { name: "Mutants" }).click();
  await page.getByRole("link", { name: "is_loud becomes true" }).click();
  const mutant = page.locator(".mutant[open]");
  assert.match(await mutant.locator("summary").textContent(), /^survived/);
  assert.match(await mutant.locator(".after").textContent(), /^\+ if true \{ "<img src=x onerror=alert\(1\)>"/);
});

inReport("a grid's cell is reached by keyboard, and leads to its context", state, async (page) => {
  await page.getByRole("link", { name: "See the grid" }).first().press("Enter");
  await page.getByLabel("Only rows with a gap").focus();
  for (const key of ["Tab", "ArrowDown", "ArrowDown", "ArrowRight", "ArrowRight", "Enter"]) await page.keyboard.press(key);
  assert.match(await page.locator(".line.chosen.missed").textContent(), /pub fn to_vec/);
  await page.keyboard.press("n");
  await page.waitForFunction(() => !document.querySelector(".chosen").textContent.includes("to_vec"));
});

inReport("the files are searched and sorted", members, async (page) => {
  const rows = () => page.locator(".tree b").allTextContents();
  await page.getByRole("button", { name: "function", exact: true }).click();
  const ascending = await rows();
  await page.keyboard.press("Enter");
  assert.deepEqual([ascending.length, await rows()], [2, ascending.toReversed()]);
  await page.getByLabel("Find a file").fill("SHAPES");
  await page.reload();
  assert.deepEqual(await rows(), ["shapes › shapes/src"]);
});

inReport("the analysis has its plots, and a wrong address its way back", state + "#view=analysis", async (page) => {
  assert.ok((await page.locator(".track .dot.adequate").count()) >= 4);
  await page.getByRole("heading", { name: "Survival by operator" }).waitFor();
  await page.goto(state + "#view=source&file=nowhere");
  await page.getByRole("link", { name: "Go to the overview" }).waitFor();
});

inReport("source, test names and context values stay text", markup, async (page) => {
  const shows = async (text) => {
    await page.waitForFunction((text) => document.querySelector("main").textContent.includes(text), text);
    assert.equal(await page.locator("main img, main script").count(), 0);
  };
  await shows(`"'><b>&amp;#`);
  await page.getByRole("link", { name: "See the grid" }).click();
  await shows(`</script><img src=x onerror="alert('context')">`);
  await page.locator(".grid .partly, .grid .covered").click();
  await shows(`// </script><img src=x onerror="document.title='ran'"> 'single' "double"`);
  await shows(`Run by 1 test</script><img src=x onerror="alert('test')">`);
});
