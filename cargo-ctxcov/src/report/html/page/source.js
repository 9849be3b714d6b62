// The source view: one file, coloured by what ran in any context, in one context, or in one test.
"use strict";

/** The browser lays out only the chunks of lines that are in view, which keeps a long file quick. */
const LINES_PER_CHUNK = 100;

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

/** Sorts a file's sites, mutants, notes and findings into its lines.
 * @type {(source: Source, file: number) => Line[]} */
function linesOf(source, file) {
  /** @type {Line[]} */
  const lines = source.lines.map((_, index) => ({
    number: index + 1,
    sites: [],
    mutants: [],
    notes: [],
    findings: [],
  }));
  const notes = REPORT.notes.filter((note) => note.file === REPORT.files[file].path);
  const findings = (REPORT.hunt?.findings ?? []).filter((finding) => finding.file === file);
  for (const site of source.sites) lines[site.line - 1]?.sites.push(site);
  for (const mutant of source.mutants) lines[mutant.line - 1]?.mutants.push(mutant);
  for (const note of notes) lines[note.line - 1]?.notes.push(note);
  for (const finding of findings) lines[finding.line - 1]?.findings.push(finding);
  return lines;
}

/** Offers the contexts that apply in this file. @type {(source: Source, filter: Filter) => Child} */
function contextDropdown(source, filter) {
  const offered = new Set([filter.context, ...contextsOf(source.sites)]);
  const contexts = [...REPORT.contexts.keys()].filter((context) => offered.has(context));
  if (!contexts.length) return null;
  contexts.sort((one, other) => REPORT.contexts[one].kind.localeCompare(REPORT.contexts[other].kind));
  const options = distinctNames(contexts).map((text, index) => {
    const { key, kind } = REPORT.contexts[contexts[index]];
    return { value: key, text, group: kind };
  });
  const selected = REPORT.contexts[filter.context]?.key ?? "";
  return dropdown("context", [{ value: "", text: "any" }, ...options], selected, (context) => navigate({ context }));
}

/** Offers the tests that ran some of this file. @type {(source: Source, filter: Filter) => Child} */
function testDropdown(source, filter) {
  const testSets = new Set(source.sites.map(({ tests }) => tests));
  const offered = new Set([filter.test, ...[...testSets].flatMap((set) => source.sets[set])]);
  const options = REPORT.tests.filter((_, index) => offered.has(index)).map((name) => ({ value: name, text: name }));
  if (!options.length) return null;
  const selected = REPORT.tests[filter.test] ?? "";
  return dropdown("test", [{ value: "", text: "all" }, ...options], selected, (test) => navigate({ test }));
}

/** The buttons that go to the previous and the next gap, from the line that has the focus, and wrap around.
 * @type {(rows: HTMLElement[]) => HTMLElement} */
function gapButtons(rows) {
  const hasGap = (/** @type {number} */ line) => rows[line - 1]?.classList.contains("has-gap");
  // Adjacent lines with gaps count as one gap.
  const gapStarts = rows.map((_, index) => index + 1).filter((line) => hasGap(line) && !hasGap(line - 1));
  /** @type {(text: string, key: string, from: (line: number) => number | undefined) => HTMLElement} */
  const jumpButton = (text, key, from) => {
    const attributes = { type: "button", "aria-keyshortcuts": key, disabled: gapStarts.length ? null : "" };
    const button = element("button", attributes, text, element("kbd", {}, key));
    button.onclick = () => {
      const focusedLine = document.activeElement?.closest(".line")?.getAttribute("data-line");
      const line = Number(from(Number(focusedLine ?? currentRoute().line ?? 0)));
      // The focus moves at once, so that a quick second key starts from here.
      rows[line - 1].querySelector("a")?.focus({ preventScroll: true });
      reveal(rows[line - 1]);
      navigate({ line, mutant: null });
    };
    return button;
  };
  return element(
    "span",
    { class: "jumps" },
    jumpButton("Previous", "p", (current) => gapStarts.findLast((line) => line < current) ?? gapStarts.at(-1)),
    jumpButton("Next gap", "n", (current) => gapStarts.find((line) => line > current) ?? gapStarts[0]),
  );
}

/** A click on a line opens or closes its panel, unless it follows a link or ends a selection of text.
 * @type {(event: MouseEvent) => void} */
function toggleClickedLine({ target }) {
  if (!(target instanceof Element) || target.closest("a") || !getSelection()?.isCollapsed) return;
  const row = target.closest(".line");
  if (row) navigate({ line: row.classList.contains("chosen") ? null : row.getAttribute("data-line"), mutant: null });
}

/** The plain figures of the code that the filter applies to, as far as it ran under the filter.
 * @type {(source: Source, filter: Filter) => [name: string, figure: Figure][]} */
function filteredFigures(source, filter) {
  return ["function", "statement", "branch", "condition"].map((name) => {
    const sites = source.sites.filter(({ criterion }) => criterion === name);
    const tests = sites.map((site) => testsAt(source, site, filter)).filter((each) => each !== undefined);
    return [name, { covered: tests.filter((each) => each.length > 0).length, total: tests.length }];
  });
}

/** With no filter, each kind of context adds its figure for functions.
 * @type {(file: number, source: Source, filter: Filter) => string} */
function fileFigures(file, source, filter) {
  const isFiltered = filter.context !== ANY || filter.test !== ANY;
  const names = REPORT.criteria.filter((each) => each.group === null || each.is_tree_column).map(({ name }) => name);
  const { figures } = REPORT.files[file];
  /** @type {[name: string, figure: Figure | undefined][]} */
  const named = isFiltered
    ? filteredFigures(source, filter)
    : [...names, "mutation"].map((name) => [name, figures[name]]);
  const parts = named.flatMap(([name, figure]) => (figure?.total ? `${name} ${figure.covered}/${figure.total}` : []));
  const untried = source.mutants.filter(({ result }) => result === "untried").length;
  if (untried > 0 && !isFiltered) parts.push(`${count(untried, "mutant")} not tried`);
  return parts.join(" · ") || (isFiltered ? "Nothing in this file applies to that choice." : "");
}

/** @type {(rows: HTMLElement[]) => HTMLElement} */
function listingOf(rows) {
  const chunks = [];
  for (let start = 0; start < rows.length; start += LINES_PER_CHUNK) {
    const lines = rows.slice(start, start + LINES_PER_CHUNK);
    chunks.push(element("div", { class: "chunk", style: `--lines:${lines.length}` }, lines));
  }
  const listing = element("div", { class: "card listing" }, chunks);
  enableArrowKeys(
    listing,
    rows.map((row) => [row.querySelector("a")]),
  );
  listing.onclick = toggleClickedLine;
  return listing;
}

/** @type {(route: Route) => Promise<View>} */
async function sourceView(route) {
  const file = REPORT.files.findIndex(({ path, has_source }) => path === route.file && has_source);
  const source = file < 0 ? undefined : await loadSource(file);
  if (!source) return null;
  const filter = {
    context: REPORT.contexts.findIndex(({ key }) => key === route.context),
    test: REPORT.tests.findIndex((name) => name === route.test),
  };
  const lines = linesOf(source, file);
  const rows = lines.map((line) => lineRow(source, line, filter, route));
  const listing = listingOf(rows);

  let selection = "";
  /** Changes only the lines that were and are chosen. Back finds the panel as it was. @type {Select} */
  const select = (route) => {
    const index = Number(route.line) - 1;
    if (selection !== `${route.line} ${route.mutant}`) {
      selection = `${route.line} ${route.mutant}`;
      listing.querySelector(".panel")?.remove();
      listing.querySelector(".line.chosen")?.classList.remove("chosen");
      rows[index]?.classList.add("chosen");
      const panel = rows[index] && linePanel(source, lines[index], filter, route);
      if (panel) rows[index].after(panel);
    }
    return listing.querySelector(".mutant.chosen > summary") ?? rows[index]?.querySelector("a") ?? null;
  };
  const content = [
    element(
      "div",
      { class: "file-bar" },
      element("h1", {}, REPORT.files[file].path),
      element("p", { class: "remark file-figures" }, fileFigures(file, source, filter)),
      element(
        "div",
        { class: "tools" },
        contextDropdown(source, filter),
        testDropdown(source, filter),
        gapButtons(rows),
      ),
    ),
    legend(
      source.sites.length ? ["covered", "partly", "missed"] : [],
      element("span", {}, "Choose a line for its tests."),
    ),
    listing,
  ];
  return { content, select };
}
