// What every view uses: building elements, routes, and common controls.
// Text only ever becomes a text node, so nothing from the user's code or tests is read as markup.
"use strict";

/** Sets attributes and appends children. It skips `null` attributes and falsy children, and flattens arrays.
 * @type {<T extends Element>(node: T, attributes: Attributes, children: Child[]) => T} */
function populate(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value != null) node.setAttribute(name, String(value));
  }
  for (const child of children) {
    if (Array.isArray(child)) populate(node, {}, child);
    else if (child) node.append(child);
  }
  return node;
}

/** @type {<K extends keyof HtmlTags>(tag: K, attributes?: Attributes, ...children: Child[]) => HtmlTags[K]} */
const element = (tag, attributes = {}, ...children) => populate(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes: Attributes, ...children: Child[]) => SVGElement} */
const svgElement = (tag, attributes, ...children) =>
  populate(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** The URL fragment for a route, such as `#view=source&line=3`. @type {(route: Route) => string} */
function routeUrl(route) {
  const given = Object.entries(route).filter(([, value]) => value != null && value !== "");
  return "#" + new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
}

const currentRoute = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** Saves a choice in the URL without drawing the view again. @type {(change: Route) => void} */
const updateRoute = (change) => history.replaceState(null, "", routeUrl({ ...currentRoute(), ...change }));

/** @type {(route: Route, ...children: Child[]) => HTMLAnchorElement} */
const link = (route, ...children) => element("a", { href: routeUrl(route) }, children);

/** @type {(file: number, line?: number, context?: number | null) => Route} */
const sourceRoute = (file, line, context) => ({
  view: "source",
  file: REPORT.files[file].path,
  line,
  context: context == null ? null : REPORT.contexts[context].key,
});

/** Sets the names between a sentence's backticks as code, unless a name holds a backtick itself.
 * @type {(text: string) => Child} */
function prose(text) {
  const parts = text.split("`");
  const backticksPairUp = parts.length % 2 === 1;
  if (!backticksPairUp) return text;
  return parts.map((part, index) => (index % 2 === 1 ? element("code", {}, part) : part));
}

/** @type {(text: string) => string} */
const withoutBackticks = (text) => text.replaceAll("`", "");

/** @type {(text: string) => string} */
const capitalize = (text) => text[0].toUpperCase() + text.slice(1);

/** Such as "1 test" or "1,200 tests". @type {(number: number, noun: string) => string} */
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** Rounded down, so that only a full figure shows as 100%. @type {(figure: Figure) => string} */
const percent = ({ covered, total }) => (Math.floor((covered * 1000) / total) / 10).toFixed(1) + "%";

/** @type {(figure: Figure) => HTMLElement} */
function bar({ covered, total }) {
  const fill = element("span", { style: `width:${(100 * covered) / total}%` });
  return element("span", { class: "bar", "aria-hidden": "true" }, fill);
}

/** @type {(title: Child, ...children: Child[]) => HTMLElement} */
const section = (title, ...children) => element("section", {}, element("h2", {}, title), children);

/** A paragraph in faint type. @type {(...children: Child[]) => HTMLElement} */
const remark = (...children) => element("p", { class: "remark" }, children);

/** A list that shows its first `limit` items, and a button for the rest.
 * @type {<T>(tag: "ul" | "ol", classes: string, items: T[], limit: number, draw: (item: T) => Child) => HTMLElement} */
function expandableList(tag, classes, items, limit, draw) {
  const row = (/** @type {typeof items[0]} */ item) => element("li", {}, draw(item));
  const list = element(tag, { class: classes }, items.slice(0, limit).map(row));
  const showMore = element("button", { type: "button", class: "more" }, `Show ${items.length - limit} more`);
  showMore.onclick = () => {
    populate(list, {}, items.slice(limit).map(row));
    list.children[limit].querySelector("a")?.focus();
    showMore.remove();
  };
  return element("div", {}, list, items.length > limit && showMore);
}

/** A search box whose text is kept in the URL. It calls `redraw` at once, and on each change, with lowercase text.
 * @type {(label: string, redraw: (text: string) => void) => HTMLElement} */
function searchBox(label, redraw) {
  const value = currentRoute().search;
  const box = element("input", { type: "search", placeholder: label, "aria-label": label, value });
  box.oninput = () => {
    updateRoute({ search: box.value });
    redraw(box.value.toLowerCase());
  };
  redraw(box.value.toLowerCase());
  return box;
}

/** A labelled `<select>`. `name` identifies it when a view is drawn again. Options of one group must be adjacent.
 * @type {(name: string, options: Choice[], selected: string, choose: (value: string) => void) => HTMLElement} */
function dropdown(name, options, selected, choose) {
  const label = capitalize(name);
  const select = element("select", { name, "aria-label": label });
  /** @type {HTMLElement} */
  let parent = select;
  let currentGroup;
  for (const { value, text, group } of options) {
    if (group !== currentGroup) {
      parent = group ? select.appendChild(element("optgroup", { label: group })) : select;
      currentGroup = group;
    }
    parent.append(element("option", { value }, text));
  }
  select.value = selected;
  select.onchange = () => choose(select.value);
  return element("label", {}, label, select);
}

/** @type {Record<string, { rows: number, columns: number }>} */
const ARROW_STEPS = {
  ArrowUp: { rows: -1, columns: 0 },
  ArrowDown: { rows: 1, columns: 0 },
  ArrowLeft: { rows: 0, columns: -1 },
  ArrowRight: { rows: 0, columns: 1 },
};

/** Makes a table of links one stop for Tab. The arrow keys move within it, and skip the `null` cells.
 * @type {(container: HTMLElement, rows: (HTMLElement | null)[][], start?: HTMLElement | null) => void} */
function enableArrowKeys(container, rows, start) {
  const links = rows.flat().filter((cell) => cell !== null);
  let tabStop = start ?? links[0];
  for (const each of links) each.tabIndex = each === tabStop ? 0 : -1;
  container.onkeydown = (event) => {
    const current = /** @type {HTMLElement} */ (event.target);
    const step = ARROW_STEPS[event.key];
    let row = rows.findIndex((cells) => cells.includes(current));
    if (row < 0 || !step || event.altKey || event.metaKey) return;
    let column = rows[row].indexOf(current);
    do {
      row += step.rows;
      column += step.columns;
    } while (rows[row]?.[column] === null);
    const next = rows[row]?.[column];
    if (!next) return;
    event.preventDefault();
    tabStop.tabIndex = -1;
    next.tabIndex = 0;
    tabStop = next;
    next.focus();
  };
}

/** Each kind of coverage has a sign, so that no reader depends on colour alone.
 * @type {Record<PairingCoverage, { sign: string, meaning: string }>} */
const SIGNS = {
  covered: { sign: "✓", meaning: "ran" },
  partly: { sign: "◐", meaning: "partly ran" },
  missed: { sign: "✕", meaning: "never ran" },
  skipped: { sign: "–", meaning: "skipped" },
  overridden: { sign: "○", meaning: "overridden" },
  impossible: { sign: "∅", meaning: "impossible" },
};

/** @type {(kinds: PairingCoverage[], ...more: Child[]) => HTMLElement} */
function legend(kinds, ...more) {
  const entry = (/** @type {PairingCoverage} */ kind) =>
    element("span", {}, element("i", { class: `sign ${kind}` }, SIGNS[kind].sign), SIGNS[kind].meaning);
  return element("p", { class: "legend" }, kinds.map(entry), more);
}
