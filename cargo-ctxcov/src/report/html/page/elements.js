// Building elements, and the small parts that every view uses.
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

/** @type {(text: string) => HTMLElement} */
const code = (text) => element("code", {}, text);

/** Sets the names between a sentence's backticks as code, unless a name holds a backtick itself.
 * @type {(text: string) => Child} */
function prose(text) {
  const parts = text.split("`");
  const backticksPairUp = parts.length % 2 === 1;
  if (!backticksPairUp) return text;
  return parts.map((part, index) => (index % 2 === 1 ? code(part) : part));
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

const narrowingRemark = () =>
  REPORT.is_narrowed && remark("Only the code that a diff or an excluded path left in this report is counted here.");

/** A table in a box that scrolls sideways, also by keyboard.
 * @type {(label: string, classes: string, header: Child, rows: Child) => HTMLElement} */
function scrollingTable(label, classes, header, rows) {
  const head = element("thead", {}, element("tr", {}, header));
  const table = element("table", { class: classes }, head, element("tbody", {}, rows));
  return element("div", { class: "card scrolls frame", tabindex: 0, role: "group", "aria-label": label }, table);
}

/** @type {(...children: Child[]) => HTMLElement} */
const columnHeading = (...children) => element("th", { scope: "col" }, children);

/** @type {(...children: Child[]) => HTMLElement} */
const rowHeading = (...children) => element("th", { scope: "row" }, children);

/** @type {(kind: string, text: Child, tooltip?: string) => HTMLElement} */
const mark = (kind, text, tooltip) => element("span", { class: `mark ${kind}`, title: tooltip }, text);

/** Puts `separator` between the items. @type {(items: Child[], separator: string) => Child} */
const joined = (items, separator) => items.map((item, index) => [index > 0 && separator, item]);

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
