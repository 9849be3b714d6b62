// The source view: one file, coloured by what ran in any context, in one context, or in one test.
"use strict";

/** Each script in `ctxcov/source/` adds its file's data here. @type {Map<number, Source>} */
const SOURCES = new Map();

/** Browsers forbid `fetch` to a page on disk, but let it load a script.
 * @type {(file: number) => Promise<Source | undefined>} */
async function loadSource(file) {
  if (!SOURCES.has(file)) {
    const script = document.head.appendChild(element("script", { src: `ctxcov/source/${file}.js` }));
    await new Promise((done) => {
      script.onload = done;
      script.onerror = done;
    });
  }
  return SOURCES.get(file);
}

/** Sorts a file's sites, mutants and notes into its lines. @type {(source: Source, path: string) => Line[]} */
function linesOf(source, path) {
  /** @type {Line[]} */
  const lines = source.lines.map((_, index) => ({ number: index + 1, sites: [], mutants: [], notes: [] }));
  for (const site of source.sites) lines[site.line - 1]?.sites.push(site);
  for (const mutant of source.mutants) lines[mutant.line - 1]?.mutants.push(mutant);
  for (const note of REPORT.notes.filter(({ file }) => file === path)) lines[note.line - 1]?.notes.push(note);
  return lines;
}

/** Offers the contexts that apply in this file. @type {(source: Source, filter: Filter, go: Navigate) => Child} */
function contextDropdown(source, filter, go) {
  const offered = new Set([filter.context, ...contextsOf(source.sites)]);
  const contexts = REPORT.contexts.filter((_, index) => offered.has(index));
  if (!contexts.length) return null;
  contexts.sort((one, other) => one.kind.localeCompare(other.kind));
  const options = contexts.map(({ key, name, kind }) => ({ value: key, text: name, group: kind }));
  const selected = REPORT.contexts[filter.context]?.key ?? "";
  return dropdown("context", [{ value: "", text: "any" }, ...options], selected, (context) => go({ context }));
}

/** Offers the tests that ran some of this file. @type {(source: Source, filter: Filter, go: Navigate) => Child} */
function testDropdown(source, filter, go) {
  const testSets = new Set(source.sites.map(({ tests }) => tests));
  const offered = new Set([filter.test, ...[...testSets].flatMap((set) => source.sets[set])]);
  const options = REPORT.tests.filter((_, index) => offered.has(index)).map((name) => ({ value: name, text: name }));
  if (!options.length) return null;
  const selected = REPORT.tests[filter.test] ?? "";
  return dropdown("test", [{ value: "", text: "all" }, ...options], selected, (test) => go({ test }));
}

/** The buttons that go to the previous and the next gap, and wrap around.
 * @type {(rows: HTMLElement[], currentLine: number, go: Navigate) => HTMLElement} */
function gapButtons(rows, currentLine, go) {
  const hasGap = (/** @type {number} */ line) => rows[line - 1]?.classList.contains("has-gap");
  // Adjacent lines with gaps count as one gap.
  const gapStarts = rows.map((_, index) => index + 1).filter((line) => hasGap(line) && !hasGap(line - 1));
  const next = gapStarts.find((line) => line > currentLine) ?? gapStarts[0];
  const previous = gapStarts.findLast((line) => line < currentLine) ?? gapStarts.at(-1);
  /** @type {(text: string, key: string, line: number | undefined) => HTMLElement} */
  const jumpButton = (text, key, line) => {
    const attributes = { type: "button", "aria-keyshortcuts": key, disabled: line ? null : "" };
    const button = element("button", attributes, text, element("kbd", {}, key));
    button.onclick = () => go({ line, mutant: null });
    return button;
  };
  return element("span", { class: "jumps" }, jumpButton("Previous", "p", previous), jumpButton("Next gap", "n", next));
}

/** A click on a line opens or closes its panel, unless it follows a link or ends a selection of text.
 * @type {(target: EventTarget | null, go: Navigate) => void} */
function toggleClickedLine(target, go) {
  if (!(target instanceof Element) || target.closest("a") || !getSelection()?.isCollapsed) return;
  const row = target.closest(".line");
  if (row) go({ line: row.classList.contains("chosen") ? null : row.getAttribute("data-line"), mutant: null });
}

/** The file's plain figures and, of each kind of context, the figure for functions.
 * @type {(figures: Record<string, Figure>) => string} */
function fileFigures(figures) {
  const omitted = REPORT.criteria.filter((each) => each.group !== null && !each.is_tree_column).map(({ name }) => name);
  const shown = Object.entries(figures).filter(([name]) => !omitted.includes(name));
  return shown.map(([name, figure]) => `${name} ${percent(figure)}`).join(" · ");
}

/** @type {(route: Route) => Promise<Child>} */
async function sourceView(route) {
  const file = REPORT.files.findIndex(({ path }) => path === route.file);
  const source = file < 0 ? undefined : await loadSource(file);
  if (!source) return null;
  const { path, figures } = REPORT.files[file];
  const filter = {
    context: REPORT.contexts.findIndex(({ key }) => key === route.context),
    test: REPORT.tests.indexOf(String(route.test)),
  };
  /** @type {Navigate} */
  const go = (change) => {
    location.hash = routeUrl({ ...route, ...change });
  };

  const lines = linesOf(source, path);
  const rows = lines.map((line) => lineRow(source, line, filter, route));
  const listing = element("div", { class: "card listing" }, rows);
  const chosenLine = Number(route.line);
  const chosenRow = rows[chosenLine - 1];
  if (chosenRow) {
    chosenRow.classList.add("chosen");
    chosenRow.after(linePanel(source, lines[chosenLine - 1], filter, route) ?? "");
  }
  enableArrowKeys(listing, rows.map((row) => [row.querySelector("a")]), chosenRow?.querySelector("a"));
  listing.onclick = ({ target }) => toggleClickedLine(target, go);

  const dropdowns = [contextDropdown(source, filter, go), testDropdown(source, filter, go)];
  return [
    element("h1", {}, path),
    remark(fileFigures(figures)),
    legend(
      source.sites.length ? ["covered", "partly", "missed"] : [],
      REPORT.mutation && element("span", {}, "△ mutants"),
      element("span", {}, "Choose a line for its tests."),
    ),
    element("div", { class: "tools sticky" }, dropdowns, gapButtons(rows, chosenLine, go)),
    listing,
  ];
}
