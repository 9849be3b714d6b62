// Starts Chromium, and declares tests of a page. CHROMIUM names the browser, if it is not on PATH.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, test } from "node:test";
import { chromium } from "playwright-core";

const chromiumOnPath = () => execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
const executablePath = process.env.CHROMIUM ?? chromiumOnPath();
const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
after(() => browser.close());

/** Declares a test that starts at `url`. Any console message, error, dialog or network request fails it. */
export function pageTest(name, url, steps) {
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
    await page.close();
  });
}

export const link = (page, name) => page.getByRole("link", { name }).first();
export const heading = (page, name) => page.getByRole("heading", { name }).first();

export async function assertText(locator, pattern) {
  await locator
    .filter({ hasText: pattern })
    .first()
    .waitFor({ timeout: 10_000 })
    .catch(() => {});
  assert.match(await locator.first().textContent(), pattern);
}

/** Whether the element is what the reader sees at its own place, and so is in the window and not covered. */
export const isSeen = (locator) =>
  locator.evaluate((node) => {
    const { left, top, height } = node.getBoundingClientRect();
    return node.contains(document.elementFromPoint(left + 4, top + Math.min(height / 2, 8)));
  });
