// The grids of functions by contexts: the list of them, and the view of one.
"use strict";

/** What the rows and the columns of each kind of grid are. @type {Record<string, { row: string, column: string }>} */
const GRID_NOUNS = {
  implementor: { row: "provided method", column: "implementor" },
  state: { row: "method", column: "state" },
  thread: { row: "function", column: "thread role" },
  user: { row: "function", column: "context" },
  expansion: { row: "function", column: "expansion" },
};

/** If the contexts' names have more characters than this in all, they are written vertically. */
const MAX_HORIZONTAL_HEADER_CHARS = 40;

/** How many of the required pairings ran, even if only partly. @type {(cells: GridCell[]) => Figure} */
function pairingFigure(cells) {
  const covered = cells.filter((cell) => cell === "covered" || cell === "partly").length;
  return { covered, total: covered + cells.filter((cell) => cell === "missed").length };
}

/** Such as "3 methods by 2 states". @type {(grid: Grid) => string} */
const gridSize = ({ kind, rows, contexts }) =>
  `${count(rows.length, GRID_NOUNS[kind].row)} by ${count(contexts.length, GRID_NOUNS[kind].column)}`;

/** @type {(grid: Grid) => HTMLElement} */
function gridCard(grid) {
  const figure = pairingFigure(grid.rows.flatMap(({ cells }) => cells));
  const missed = figure.total - figure.covered;
  return element(
    "a",
    { class: "card", href: routeUrl({ view: "grid", name: grid.name }) },
    element("h2", {}, grid.name),
    remark(gridSize(grid)),
    element("b", {}, missed ? `${count(missed, "pairing")} never ran` : "No pairing is missed"),
    figure.total > 0 && bar(figure),
  );
}

function gridList() {
  return [
    element("h1", {}, "Grids"),
    remark("Which functions ran in which contexts."),
    element("div", { class: "figures" }, REPORT.grids.map(gridCard)),
  ];
}

/** @type {(grid: Grid) => HTMLElement} */
function gridHeader(grid) {
  const headings = distinctNames(grid.contexts).map((name, column) => {
    const { covered, total } = pairingFigure(grid.rows.map(({ cells }) => cells[column]));
    const figure = element("small", {}, `${covered}/${total}`);
    return element("th", { scope: "col", title: name }, element("span", {}, name), figure);
  });
  return element("thead", {}, element("tr", {}, element("th", { scope: "col" }, GRID_NOUNS[grid.kind].row), headings));
}

/** Why a pairing has no goal, and where to look next. `null` if it has one.
 * @type {(grid: Grid, row: GridRow, column: number) => Child} */
function exemption(grid, row, column) {
  const { name, place } = REPORT.contexts[grid.contexts[column]];
  const method = placeLink(row, ["See ", code(row.name)]);
  const context = place && [" · ", placeLink(place, ["See ", code(name)])];
  switch (row.cells[column]) {
    case "overridden": {
      const own = place && { file: place.file, line: row.overrides?.[column] ?? place.line };
      const sentence = [code(name), " has its own ", code(row.name), ", so the provided one never runs for it. "];
      return [sentence, own && [placeLink(own, "See its own version"), " · "], placeLink(row, "See the provided one")];
    }
    case "impossible": {
      const reason = grid.kind === "implementor" ? "does not meet the bounds of" : "can never be the context of";
      return [code(name), ` ${reason} `, code(row.name), ", so no test is missing. ", method, context];
    }
    case "skipped":
      return ["A ", code("ctxcov::skip"), " attribute says that this pairing cannot occur. ", method, context];
    default:
      return null;
  }
}

/** For each cell of a row, a link to the source in that context, or a button that explains in `callout`.
 * @type {(grid: Grid, row: GridRow, callout: HTMLElement) => GridLinks} */
function cellLinks(grid, row, callout) {
  return row.cells.map((coverage, column) => {
    if (!coverage) return null;
    const context = grid.contexts[column];
    const { sign, meaning } = SIGNS[coverage];
    const title = `${row.name} ${withoutBackticks(REPORT.contexts[context].phrase)}: ${meaning}`;
    const attributes = { class: `sign ${coverage}`, title, "aria-label": title };
    if (["covered", "partly", "missed"].includes(coverage)) {
      return element("a", { ...attributes, href: routeUrl(sourceRoute(row.file, row.line, context)) }, sign);
    }
    const button = element("button", { ...attributes, type: "button" }, sign);
    button.onclick = () => callout.replaceChildren(element("p", {}, `${sign} `, exemption(grid, row, column)));
    return button;
  });
}

/** @type {(body: HTMLElement, grid: Grid, rows: GridRow[], callout: HTMLElement) => void} */
function drawGridRows(body, grid, rows, callout) {
  const links = rows.map((row) => cellLinks(grid, row, callout));
  const tableRows = rows.map(({ name }, index) => {
    const heading = rowHeading(element("span", {}, name));
    return element(
      "tr",
      {},
      heading,
      links[index].map((cell) => element("td", {}, cell)),
    );
  });
  body.replaceChildren(...tableRows);
  enableArrowKeys(body, links);
}

/** @type {(grid: Grid) => HTMLElement} */
function gridLegend(grid) {
  const present = new Set(grid.rows.flatMap(({ cells }) => cells));
  const kinds = /** @type {PairingCoverage[]} */ (Object.keys(SIGNS));
  return legend(kinds.filter((kind) => present.has(kind)));
}

/** @type {(route: Route) => Child} */
function gridView(route) {
  const grid = REPORT.grids.find(({ name }) => name === route.name);
  if (!grid) return null;
  const body = element("tbody");
  const callout = element("div", { class: "callout", role: "status" });
  const onlyGaps = element("input", { type: "checkbox", checked: route.gaps });
  let search = "";
  const isShown = (/** @type {GridRow} */ { name, cells }) =>
    name.toLowerCase().includes(search) && (!onlyGaps.checked || cells.includes("missed") || cells.includes("partly"));
  const draw = () => drawGridRows(body, grid, grid.rows.filter(isShown), callout);
  onlyGaps.onchange = () => {
    updateRoute({ gaps: onlyGaps.checked ? 1 : null });
    draw();
  };
  const box = searchBox("Find a function", (text) => {
    search = text;
    draw();
  });

  const headerChars = grid.contexts.map((context) => REPORT.contexts[context].name).join("").length;
  const tableClass = headerChars > MAX_HORIZONTAL_HEADER_CHARS ? "grid crowded" : "grid";
  const table = element("table", { class: tableClass }, gridHeader(grid), body);
  const stateCaveat = grid.kind === "state" ? ", which may be impossible in this state" : "";
  const order = grid.kind === "state" ? " Methods that use the state come first." : "";
  return [
    element("h1", {}, link({ view: "grids" }, "Grids"), " › ", grid.name),
    remark(
      `${gridSize(grid)}.${order} A cell leads to the source as that context ran it. ` +
        `“Partly” misses code that ran in another context${stateCaveat}.`,
    ),
    element("div", { class: "tools" }, box, element("label", {}, onlyGaps, "Only rows with a gap"), gridLegend(grid)),
    element("div", { class: "card scrolls frame" }, table),
    callout,
  ];
}
