// The packages, folders and files, with their figures.
"use strict";

/** @typedef {{ name: string, file: number | null, figures: Record<string, Figure>, children: Map<string, Branch> }} Branch */

/** @type {(search: string) => Branch} */
function treeOfFiles(search) {
  /** @type {(name: string) => Branch} */
  const branch = (name) => ({ name, file: null, figures: {}, children: new Map() });
  const root = branch("");
  REPORT.files.forEach((file, index) => {
    if (!Object.keys(file.figures).length || !`${file.package}/${file.path}`.toLowerCase().includes(search)) return;
    let node = root;
    for (const name of [file.package, ...file.path.split("/")]) {
      const child = node.children.get(name) ?? branch(name);
      node.children.set(name, child);
      node = child;
      for (const [criterion, { covered, total }] of Object.entries(file.figures)) {
        const sum = node.figures[criterion] ?? { covered: 0, total: 0 };
        node.figures[criterion] = { covered: sum.covered + covered, total: sum.total + total };
      }
    }
    node.file = index;
  });
  return root;
}

function fileTree() {
  const leading = REPORT.criteria.map(({ name }) => name).filter((name) => /^(statement|branch)$|function$/.test(name));
  const columns = REPORT.mutation ? [...leading, "mutation"] : leading;
  const table = element("table", { class: "tree" });
  let [order, search] = [currentRoute().sort ?? "name", ""];

  /** @type {(one: Branch, other: Branch) => number} */
  function compare(one, other) {
    const [column, sign] = order.startsWith("-") ? [order.slice(1), -1] : [order, 1];
    const [first, second] = [one.figures[column], other.figures[column]];
    if (!first !== !second) return first ? -1 : 1;
    return sign * ((first && first.covered / first.total - second.covered / second.total) || one.name.localeCompare(other.name));
  }

  /** @type {(node: Branch, depth: number) => HTMLElement[]} */
  function rows(node, depth) {
    // A folder that holds only a folder shares its row.
    const [only] = node.children.values();
    if (node.children.size === 1 && only.file === null) {
      return rows({ ...only, name: `${node.name}${depth || node.name.includes(" › ") ? "/" : " › "}${only.name}` }, depth);
    }
    const cell = (/** @type {Figure | undefined} */ figure) =>
      figure ? element("td", { title: `${figure.covered} of ${figure.total}` }, percent(figure), bar(figure)) : element("td");
    const name = node.file === null ? element("b", {}, node.name) : link(inSource(node.file), node.name);
    const heading = element("th", { scope: "row", style: `padding-left:${0.75 + depth}rem` }, name);
    const own = element("tr", {}, heading, columns.map((column) => cell(node.figures[column])));
    return [own, ...[...node.children.values()].sort(compare).flatMap((child) => rows(child, depth + 1))];
  }

  /** @type {(column: string, index: number) => HTMLElement} */
  function heading(column, index) {
    const button = element("button", { type: "button" }, column);
    button.onclick = () => {
      order = order === column ? `-${column}` : column;
      remember({ sort: order });
      draw();
      table.querySelectorAll("button")[index].focus();
    };
    return element("th", { "aria-sort": { [column]: "ascending", [`-${column}`]: "descending" }[order] }, button);
  }

  function draw() {
    const body = [...treeOfFiles(search).children.values()].sort(compare).flatMap((node) => rows(node, 0));
    table.replaceChildren(
      element("thead", {}, element("tr", {}, ["name", ...columns].map(heading))),
      element("tbody", {}, body.length ? body : element("tr", {}, element("th", {}, "No file matches."))),
    );
  }

  const box = searchBox("Find a file", (text) => ((search = text), draw()));
  return section("Files", element("div", { class: "tools" }, box), element("div", { class: "card scrolls" }, table));
}
