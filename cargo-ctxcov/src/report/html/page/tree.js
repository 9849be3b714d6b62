// The overview's table of packages, folders and files, with their figures.
"use strict";

/** In a workspace with more files than this, the packages are closed at first. */
const MAX_FILES_IN_OPEN_PACKAGES = 40;

/** @type {(name: string) => TreeNode} */
const treeNode = (name) => ({ name, file: null, figures: {}, children: new Map() });

/** @type {(node: TreeNode, figures: Record<string, Figure>) => void} */
function addFigures(node, figures) {
  for (const [criterion, { covered, total }] of Object.entries(figures)) {
    const sum = node.figures[criterion] ?? { covered: 0, total: 0 };
    node.figures[criterion] = { covered: sum.covered + covered, total: sum.total + total };
  }
}

/** The files that have a source view and whose package or path holds `search`. The root's children are the packages.
 * @type {(search: string) => TreeNode} */
function buildTree(search) {
  const root = treeNode("");
  for (const [index, file] of REPORT.files.entries()) {
    const matches = `${file.package}/${file.path}`.toLowerCase().includes(search);
    if (!matches || !file.has_source) continue;
    let node = root;
    for (const name of [file.package, ...file.path.split("/")]) {
      const child = node.children.get(name) ?? treeNode(name);
      node.children.set(name, child);
      addFigures(child, file.figures);
      node = child;
    }
    node.file = index;
  }
  return root;
}

/** `order` names a column, with a leading `-` for descending order. Nodes without that figure come last either way.
 * @type {(node: TreeNode, order: string) => TreeNode[]} */
function sortedChildren(node, order) {
  const isDescending = order.startsWith("-");
  const column = isDescending ? order.slice(1) : order;
  const share = (/** @type {Figure | undefined} */ figure) => (figure ? figure.covered / figure.total : 0);
  return [...node.children.values()].sort((one, other) => {
    const oneFigure = one.figures[column];
    const otherFigure = other.figures[column];
    if (oneFigure && !otherFigure) return -1;
    if (!oneFigure && otherFigure) return 1;
    const ascending = share(oneFigure) - share(otherFigure) || one.name.localeCompare(other.name);
    return isDescending ? -ascending : ascending;
  });
}

/** A package or folder that holds only one folder shares its row, as in `shapes › src/parser`.
 * @type {(node: TreeNode, depth: number) => TreeNode} */
function mergeSingleFolders(node, depth) {
  let merged = node;
  let separator = depth === 0 ? " › " : "/";
  while (merged.children.size === 1) {
    const [child] = merged.children.values();
    if (child.file !== null) break;
    merged = { ...child, name: merged.name + separator + child.name };
    separator = "/";
  }
  return merged;
}

/** @type {(figure: Figure | undefined) => HTMLElement} */
function figureCell(figure) {
  if (!figure) return element("td");
  return element("td", { title: `${figure.covered} of ${figure.total}` }, percent(figure), bar(figure));
}

/** The rows of everything under `parent`, whose path is `prefix`.
 * @type {(parent: TreeNode, prefix: string, depth: number, table: TreeTable) => HTMLElement[]} */
function treeRows(parent, prefix, depth, table) {
  return sortedChildren(parent, table.order).flatMap((child) => {
    const node = mergeSingleFolders(child, depth);
    const path = `${prefix}/${node.name}`;
    const isOpen = table.isOpen(path, depth);
    const toggle = element("button", { type: "button", "aria-expanded": String(isOpen), value: path }, node.name);
    const name = node.file === null ? toggle : link(sourceRoute(node.file), node.name);
    const heading = element("th", { scope: "row", style: `padding-left:${0.75 + depth}rem` }, name);
    const row = element(
      "tr",
      {},
      heading,
      table.columns.map((column) => figureCell(node.figures[column])),
    );
    return [row, ...(isOpen ? treeRows(node, path, depth + 1, table) : [])];
  });
}

function fileTree() {
  const columns = REPORT.criteria.filter((criterion) => criterion.is_tree_column).map(({ name }) => name);
  if (REPORT.mutation) columns.push("mutation");
  const table = element("table", { class: "tree" });
  let order = currentRoute().sort ?? "name";
  let search = "";
  /** The folders that the reader has opened or closed. @type {Set<string>} */
  const toggled = new Set();
  const startsClosed = buildTree("").children.size > 1 && REPORT.files.length > MAX_FILES_IN_OPEN_PACKAGES;
  /** @type {TreeTable["isOpen"]} */
  const isOpen = (path, depth) => search !== "" || toggled.has(path) === (startsClosed && depth === 0);

  table.onclick = ({ target }) => {
    if (!(target instanceof HTMLButtonElement) || !target.value) return;
    if (!toggled.delete(target.value)) toggled.add(target.value);
    draw();
    [...table.querySelectorAll("button")].find(({ value }) => value === target.value)?.focus();
  };

  /** @type {(column: string, index: number) => HTMLElement} */
  function sortingHeading(column, index) {
    const button = element("button", { type: "button" }, column);
    button.onclick = () => {
      order = order === column ? `-${column}` : column;
      updateRoute({ sort: order });
      draw();
      table.querySelectorAll("button")[index].focus();
    };
    const directions = { [column]: "ascending", [`-${column}`]: "descending" };
    return element("th", { "aria-sort": directions[order] }, button);
  }

  function draw() {
    const rows = treeRows(buildTree(search), "", 0, { columns, order, isOpen });
    table.replaceChildren(
      element("thead", {}, element("tr", {}, ["name", ...columns].map(sortingHeading))),
      element("tbody", {}, rows.length ? rows : element("tr", {}, element("th", {}, "No file matches."))),
    );
  }

  const box = searchBox("Find a file", (text) => {
    search = text;
    draw();
  });
  return section("Files", element("div", { class: "tools" }, box), element("div", { class: "card scrolls" }, table));
}
