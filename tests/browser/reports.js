// The URLs of the reports that the tests open.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { appendFileSync, cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

const root = fileURLToPath(new URL("../..", import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "ctxcov report "));
after(() => rmSync(scratch, { recursive: true }));

/** Runs ctxcov on a copy of a crate, whose library has `added` at its end. */
function makeReport(crate, flags, { added, exitCode = 0 } = {}) {
  const copy = mkdtempSync(join(scratch, "crate"));
  cpSync(join(root, crate), copy, { recursive: true, filter: (path) => !path.endsWith("target") });
  if (added) appendFileSync(join(copy, "src/lib.rs"), added);
  const args = [...flags.split(" "), "--manifest-path", join(copy, "Cargo.toml"), "--html", join(copy, "report")];
  const env = { ...process.env, CTXCOV_CACHE_DIR: join(root, "target/tmp/ctxcov-cache") };
  const { status, stderr } = spawnSync("cargo", ["run", "--quiet", "-p", "cargo-ctxcov", "--", ...args], {
    cwd: root,
    env,
  });
  assert.equal(status, exitCode, String(stderr));
  return pathToFileURL(join(copy, "report/index.html")).href;
}

const unusedFunctions = Array.from({ length: 200 }, (_, n) => `pub fn unused_${n}() {}\n${"// Filler.\n".repeat(20)}`);
const namesakes = `
pub mod other {
    pub enum Mode { Idle, Off }
    #[cfg_attr(ctxcov, ctxcov::state(mode))]
    pub struct Fan { pub mode: Mode }
    impl Fan { pub fn stop(&mut self) { self.mode = Mode::Off } }
}
pub trait Sign { fn is_up(&self) -> bool; fn sign(&self) -> i8 { if self.is_up() { 1 } else { -1 } } }
impl Sign for u8 { fn is_up(&self) -> bool { *self > 0 } }
impl Sign for u16 { fn is_up(&self) -> bool { *self > 0 } }
#[test] fn signs() { 0_u8.sign(); 1_u8.sign(); 1_u16.sign(); }
#[test] fn fails() { panic!("<img src=x onerror=alert(5)>") }
`;

export const ring = makeReport("examples/state", "analyze");
export const workspace = makeReport("tests/fixtures/two_members", "--workspace");
export const hunt = makeReport("tests/fixtures/broken_laws", "hunt --lib");
export const markup = makeReport("tests/fixtures/markup_as_text", "analyze --mcdc --by-context --fail-under mcdc=100", {
  exitCode: 3,
});
export const byContext = makeReport("tests/fixtures/checked_contexts", "mutate --by-context --lib");
export const sampled = makeReport("tests/fixtures/checked_contexts", "mutate --sample 3 --lib");
export const machines = makeReport(
  "tests/fixtures/state_machines",
  "--lib --mcdc --fail-under state.dependent=100 --fail-under function=50",
  { exitCode: 3 },
);
/** A file of 4,000 lines, with two states called `Idle`, a method that partly ran, and a test that fails. */
export const long = makeReport("tests/fixtures/checked_contexts", "--lib", {
  added: namesakes + unusedFunctions.join(""),
  exitCode: 4,
});
