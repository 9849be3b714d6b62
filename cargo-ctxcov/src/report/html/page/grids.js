// Functions by the contexts that they ran in.
"use strict";

/** What the rows and the columns of each kind of grid are. @type {Record<string, [string, string]>} */
const GRID_NOUNS = {
  implementor: ["provided method", "implementor"],
  state: ["method", "state"],
  thread: ["function", "thread role"],
  user: ["function", "context"],
};

/** @type {(cells: (Standing | null)[]) => Figure} */
function tally(cells) {
  const covered = cells.filter((cell) => cell === "covered" || cell === "partly").length;
  return { covered, total: covered + cells.filter((cell) => cell === "missed").length };
}

/** @type {(grid: Grid) => string} */
const gridSize = ({ kind, rows, contexts }) =>
  `${count(rows.length, GRID_NOUNS[kind][0])} by ${count(contexts.length, GRID_NOUNS[kind][1])}`;

function gridList() {
  const card = (/** @type {Grid} */ grid) => {
    const figure = tally(grid.rows.flatMap(({ cells }) => cells));
    const missed = figure.total - figure.covered;
    return element(
      "a",
      { class: "card", href: address({ view: "grid", name: grid.name }) },
      element("h3", {}, grid.name),
      remark(gridSize(grid)),
      element("b", {}, missed ? `${count(missed, "pairing")} never ran` : "No pairing is missed"),
      figure.total > 0 && bar(figure),
    );
  };
  return [element("h1", {}, "Grids"), remark("Which functions ran in which contexts."), element("div", { class: "figures" }, REPORT.grids.map(card))];
}

/** @type {(route: Route) => Child} */
function gridView(route) {
  const grid = REPORT.grids.find(({ name }) => name === route.name);
  if (!grid) return null;
  const contexts = grid.contexts.map((index) => REPORT.contexts[index]);
  const isCrowded = contexts.map(({ name }) => name).join("").length > 40;
  const heading = (/** @type {Report["contexts"][0]} */ { name }, /** @type {number} */ column) => {
    const { covered, total } = tally(grid.rows.map(({ cells }) => cells[column]));
    return element("th", { scope: "col", title: name }, element("span", {}, name), element("small", {}, `${covered}/${total}`));
  };
  const body = element("tbody");
  const onlyGaps = element("input", { type: "checkbox", checked: route.gaps });
  let search = "";

  const draw = () => {
    const rows = grid.rows.filter(({ name, cells }) => name.toLowerCase().includes(search) && (!onlyGaps.checked || cells.includes("missed")));
    const links = rows.map(({ name, file, line, cells }) =>
      cells.map((standing, column) => {
        if (!standing) return null;
        const [[sign, meaning], href] = [STANDINGS[standing], address(inSource(file, line, grid.contexts[column]))];
        const title = `${name} ${contexts[column].phrase.replaceAll("`", "")}: ${meaning}`;
        return element("a", { class: `sign ${standing}`, href, title, "aria-label": title }, sign);
      }),
    );
    const row = (/** @type {Grid["rows"][0]} */ { name }, /** @type {number} */ index) =>
      element("tr", {}, element("th", { scope: "row", title: name }, name), links[index].map((cell) => element("td", {}, cell)));
    body.replaceChildren(...rows.map(row));
    withArrowKeys(body, links);
  };
  onlyGaps.onchange = () => (remember({ gaps: onlyGaps.checked ? 1 : null }), draw());
  const box = searchBox("Find a function", (text) => ((search = text), draw()));

  const head = element("thead", {}, element("tr", {}, element("td"), contexts.map(heading)));
  const present = new Set(grid.rows.flatMap(({ cells }) => cells));
  return [
    element("h1", {}, link({ view: "grids" }, "Grids"), " › ", grid.name),
    remark(`${gridSize(grid)}. A cell leads to the source as that context ran it. “Partly” misses code that ran in another context${grid.kind === "state" ? ", which may be impossible in this state" : ""}.`),
    element(
      "div",
      { class: "tools" },
      box,
      element("label", {}, onlyGaps, "Only rows with a gap"),
      legend(/** @type {Standing[]} */ (Object.keys(STANDINGS)).filter((each) => present.has(each))),
    ),
    element("div", { class: "card scrolls frame" }, element("table", { class: isCrowded ? "grid crowded" : "grid" }, head, body)),
  ];
}
