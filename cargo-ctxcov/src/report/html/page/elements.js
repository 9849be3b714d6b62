// Builds elements. Text only ever becomes a text node, so nothing of the user's is read as markup.
"use strict";

/** @type {<T extends Element>(node: T, attributes: Route, children: Child[]) => T} */
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value != null) node.setAttribute(name, String(value));
  }
  for (const child of children) {
    if (Array.isArray(child)) filled(node, {}, child);
    else if (child) node.append(child);
  }
  return node;
}

/** @type {<K extends keyof HTMLElementTagNameMap>(tag: K, attributes?: Route, ...children: Child[]) => HTMLElementTagNameMap[K]} */
const element = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes: Route, ...children: Child[]) => SVGElement} */
const shape = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(route: Route) => string} */
function address(route) {
  const given = Object.entries(route).filter(([, value]) => value != null && value !== "");
  return "#" + new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
}

const currentRoute = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** Notes a choice in the address, without drawing the view again. @type {(change: Route) => void} */
const remember = (change) => history.replaceState(null, "", address({ ...currentRoute(), ...change }));

/** @type {(route: Route, ...children: Child[]) => HTMLAnchorElement} */
const link = (route, ...children) => element("a", { href: address(route) }, children);

/** @type {(file: number, line?: number, context?: number | null) => Route} */
const inSource = (file, line, context) => ({
  view: "source",
  file: REPORT.files[file].path,
  line,
  context: context == null ? null : REPORT.contexts[context].key,
});

/** A sentence in which backticks enclose names. @type {(text: string) => Child} */
function prose(text) {
  const parts = text.split("`");
  return parts.length % 2 ? parts.map((part, index) => (index % 2 ? element("code", {}, part) : part)) : text;
}

/** @type {(number: number, noun: string) => string} */
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** Rounded down, so that only a full figure shows as 100%. @type {(figure: Figure) => string} */
const percent = ({ covered, total }) => (Math.floor((covered * 1000) / total) / 10).toFixed(1) + "%";

/** @type {(figure: Figure) => HTMLElement} */
const bar = ({ covered, total }) =>
  element("span", { class: "bar", "aria-hidden": "true" }, element("span", { style: `width:${(100 * covered) / total}%` }));

/** @type {(title: Child, ...children: Child[]) => HTMLElement} */
const section = (title, ...children) => element("section", {}, element("h2", {}, title), children);

/** @type {(...children: Child[]) => HTMLElement} */
const remark = (...children) => element("p", { class: "remark" }, children);

/** A list of which only the first few show until more are asked for.
 * @type {<T>(tag: "ul" | "ol", name: string, items: T[], first: number, draw: (item: T) => Child) => HTMLElement} */
function shortList(tag, name, items, first, draw) {
  const row = (/** @type {typeof items[0]} */ item) => element("li", {}, draw(item));
  const list = element(tag, { class: name }, items.slice(0, first).map(row));
  const more = element("button", { type: "button", class: "more" }, `Show ${items.length - first} more`);
  more.onclick = () => {
    filled(list, {}, items.slice(first).map(row));
    list.children[first].querySelector("a")?.focus();
    more.remove();
  };
  return element("div", {}, list, items.length > first && more);
}

/** A search box whose text is part of the address. @type {(label: string, redraw: (text: string) => void) => HTMLElement} */
function searchBox(label, redraw) {
  const box = element("input", { type: "search", placeholder: label, "aria-label": label, value: currentRoute().search });
  box.oninput = () => {
    remember({ search: box.value });
    redraw(box.value.toLowerCase());
  };
  redraw(box.value.toLowerCase());
  return box;
}

/** Each option is a value, a text and perhaps a group.
 * @type {(label: string, options: [string, string, string?][], value: string, choose: (value: string) => void) => HTMLElement} */
function chooser(label, options, value, choose) {
  const select = element("select", { "aria-label": label });
  for (const [own, text, group] of options) {
    const last = select.lastElementChild;
    if (group && last?.getAttribute("label") !== group) select.append(element("optgroup", { label: group }));
    (group ? select.lastElementChild : select)?.append(element("option", { value: own }, text));
  }
  select.value = value;
  select.onchange = () => choose(select.value);
  return element("label", {}, label, select);
}

/** Makes rows of links one stop for Tab, within which the arrow keys move.
 * @type {(container: HTMLElement, rows: (HTMLElement | null)[][], start?: HTMLElement | null) => void} */
function withArrowKeys(container, rows, start) {
  const all = rows.flat().filter((each) => each !== null);
  let stop = start ?? all[0];
  all.forEach((each) => (each.tabIndex = each === stop ? 0 : -1));
  /** @type {Record<string, [number, number]>} */
  const steps = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
  container.onkeydown = (event) => {
    const [from, step] = [/** @type {HTMLElement} */ (event.target), steps[event.key]];
    let row = rows.findIndex((links) => links.includes(from));
    if (row < 0 || !step || event.altKey || event.metaKey) return;
    let column = rows[row].indexOf(from);
    do [row, column] = [row + step[0], column + step[1]];
    while (rows[row]?.[column] === null);
    const next = rows[row]?.[column];
    if (!next) return;
    event.preventDefault();
    [stop.tabIndex, next.tabIndex, stop] = [-1, 0, next];
    next.focus();
  };
}

/** A sign and a meaning for each standing. Colour only repeats the sign. @type {Record<Standing, [string, string]>} */
const STANDINGS = {
  covered: ["✓", "ran"],
  partly: ["◐", "partly ran"],
  missed: ["✕", "never ran"],
  skipped: ["–", "skipped"],
  overridden: ["○", "overridden"],
};

/** @type {(standings: Standing[], ...more: Child[]) => HTMLElement} */
const legend = (standings, ...more) =>
  element(
    "p",
    { class: "legend" },
    standings.map((each) => element("span", {}, element("i", { class: `sign ${each}` }, STANDINGS[each][0]), STANDINGS[each][1])),
    more,
  );
