// A file's source, coloured for a context or a test.
"use strict";

/** @type {Map<number, Source>} */
const SOURCES = new Map();

/** A page on disk may not fetch, but it may load a script. @type {(file: number) => Promise<Source | undefined>} */
async function loadSource(file) {
  if (!SOURCES.has(file)) {
    const script = document.head.appendChild(element("script", { src: `ctxcov/source/${file}.js` }));
    await new Promise((done) => (script.onload = script.onerror = done));
  }
  return SOURCES.get(file);
}

/** @type {(source: Source, path: string) => Line[]} */
function linesOf(source, path) {
  /** @type {Line[]} */
  const lines = source.lines.map((_, index) => ({ number: index + 1, sites: [], mutants: [], notes: [] }));
  source.sites.forEach((site) => lines[site.line - 1]?.sites.push(site));
  source.mutants.forEach((mutant) => lines[mutant.line - 1]?.mutants.push(mutant));
  REPORT.notes.filter(({ file }) => file === path).forEach((note) => lines[note.line - 1]?.notes.push(note));
  return lines;
}

/** @type {(source: Source, lens: Lens, go: (change: Route) => void) => Child} */
function lensChoosers(source, lens, go) {
  const own = new Set([lens.context, ...source.sites.flatMap((site) => Object.keys(site.contexts).map(Number))]);
  const contexts = REPORT.contexts.filter((_, index) => own.has(index)).sort((one, other) => one.kind.localeCompare(other.kind));
  const ran = new Set([lens.test, ...[...new Set(source.sites.map(({ tests }) => tests))].flatMap((set) => source.sets[set])]);
  /** @type {[string, string, string?][][]} */
  const [contextOptions, testOptions] = [
    contexts.map(({ key, name, kind }) => [key, name, kind]),
    REPORT.tests.filter((_, index) => ran.has(index)).map((name) => [name, name]),
  ];
  return [
    contexts.length > 0 && chooser("Context", [["", "any"], ...contextOptions], REPORT.contexts[lens.context]?.key ?? "", (context) => go({ context })),
    testOptions.length > 0 && chooser("Test", [["", "all"], ...testOptions], REPORT.tests[lens.test] ?? "", (test) => go({ test })),
  ];
}

/** @type {(route: Route) => Promise<Child>} */
async function sourceView(route) {
  const index = REPORT.files.findIndex(({ path }) => path === route.file);
  const source = index < 0 ? undefined : await loadSource(index);
  if (!source) return null;
  const { path, figures } = REPORT.files[index];
  const lens = { context: REPORT.contexts.findIndex(({ key }) => key === route.context), test: REPORT.tests.indexOf(String(route.test)) };
  const go = (/** @type {Route} */ change) => void (location.hash = address({ ...route, ...change }));

  const lines = linesOf(source, path);
  const rows = lines.map((line) => lineRow(source, line, lens, route));
  const listing = element("div", { class: "card listing" }, rows);
  const chosen = Number(route.line) - 1;
  rows[chosen]?.classList.add("chosen");
  rows[chosen]?.after(linePanel(source, lines[chosen], lens, route) ?? "");
  withArrowKeys(listing, rows.map((row) => [row.querySelector("a")]), rows[chosen]?.querySelector("a"));
  listing.onclick = ({ target }) => {
    const row = target instanceof Element && !target.closest("a") && getSelection()?.isCollapsed && target.closest(".line");
    if (row) go({ line: row.classList.contains("chosen") ? null : row.getAttribute("data-line"), mutant: null });
  };

  // Neighbouring lines with gaps are one stop.
  const hasGap = rows.map((row) => row.classList.contains("has-gap"));
  const stops = lines.map(({ number }) => number).filter((number) => hasGap[number - 1] && !hasGap[number - 2]);
  /** @type {(text: string, key: string, line: number | undefined) => HTMLElement} */
  const jump = (text, key, line) => {
    const button = element("button", { type: "button", "aria-keyshortcuts": key, disabled: line ? null : "" }, text, element("kbd", {}, key));
    button.onclick = () => go({ line, mutant: null });
    return button;
  };
  const next = stops.find((line) => line > chosen + 1) ?? stops[0];
  const previous = stops.findLast((line) => line < chosen + 1) ?? stops.at(-1);

  const shown = Object.entries(figures).filter(([name]) => !name.includes(".") || name.endsWith(".function"));
  return [
    element("h1", {}, path),
    remark(shown.map(([name, figure]) => `${name} ${percent(figure)}`).join(" · ")),
    legend(source.sites.length ? ["covered", "partly", "missed"] : [], REPORT.mutation && element("span", {}, "△ mutants"), element("span", {}, "Choose a line for its tests.")),
    element("div", { class: "tools sticky" }, lensChoosers(source, lens, go), element("span", { class: "jumps" }, jump("Previous", "p", previous), jump("Next gap", "n", next))),
    listing,
  ];
}
