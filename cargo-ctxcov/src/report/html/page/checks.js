// The view of `--by-context`: where tests check a function, and where they only run it.
"use strict";

/** @type {(row: CheckRow, cell: Check | null, context: string) => HTMLElement} */
function checkCell({ name, file }, cell, context) {
  if (!cell) return element("td");
  const href = routeUrl({ ...sourceRoute(file, cell.line), mutant: cell.mutant });
  return element(
    "td",
    {},
    element("a", { class: `sign ${cell.class}`, href, title: `${name}, ${context}` }, cell.text),
  );
}

/** @type {(grid: CheckGrid, text: string) => Child} */
function checkGrid({ title, contexts, rows }, text) {
  const matching = rows.filter(({ name }) => name.toLowerCase().includes(text));
  const tableRows = matching.map((row) => {
    const cells = row.cells.map((cell, column) => checkCell(row, cell, contexts[column]));
    return element("tr", {}, rowHeading(element("span", {}, placeLink(row, row.name))), cells);
  });
  const header = ["function", ...contexts].map((name) => columnHeading(name));
  const table = scrollingTable(withoutBackticks(title), "grid checks", header, tableRows);
  return matching.length > 0 && section(prose(title), table);
}

function checksView() {
  if (!REPORT.mutation?.context_score) return null;
  const { context_score, checks } = REPORT.mutation;
  const grids = element("div");
  const box = searchBox("Find a function", (text) => {
    grids.replaceChildren(
      element(
        "div",
        {},
        checks.map((grid) => checkGrid(grid, text)),
      ),
    );
  });
  /** @type {(className: string, text: string, meaning: string) => HTMLElement} */
  const entry = (className, text, meaning) =>
    element("span", {}, element("i", { class: `sign ${className}` }, text), meaning);
  return [
    element("h1", {}, "Mutants by context"),
    remark(
      `${context_score}. Each mutant that tests detect was turned on again for one implementor or state at a time. ` +
        "The worst rows come first, and a cell leads to a mutant.",
    ),
    legend(
      [],
      entry("missed", "only run", "add an assertion"),
      entry("partly", "checked 1/2", "some mutants get through"),
      entry("skipped", "never run", "add a test"),
    ),
    element("div", { class: "tools" }, box),
    grids,
  ];
}
