// The controls that several views use: lists that open, search boxes, dropdowns, and the arrow keys.
"use strict";

/** A list that shows its first `limit` items, and a button for the rest.
 * @type {<T>(tag: "ul" | "ol", classes: string, items: T[], limit: number, draw: (item: T) => Child) => HTMLElement} */
function expandableList(tag, classes, items, limit, draw) {
  const row = (/** @type {typeof items[0]} */ item) => element("li", {}, draw(item));
  const list = element(tag, { class: classes }, items.slice(0, limit).map(row));
  const showMore = element("button", { type: "button", class: "more" }, `Show ${items.length - limit} more`);
  showMore.onclick = () => {
    populate(list, {}, items.slice(limit).map(row));
    const first = /** @type {HTMLElement} */ (list.children[limit]);
    first.tabIndex = -1;
    (first.querySelector("a") ?? first).focus();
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
 * @type {(container: HTMLElement, rows: (HTMLElement | null)[][]) => void} */
function enableArrowKeys(container, rows) {
  const links = rows.flat().filter((cell) => cell !== null);
  let tabStop = links[0];
  for (const each of links) {
    each.tabIndex = each === tabStop ? 0 : -1;
    each.onfocus = () => {
      tabStop.tabIndex = -1;
      each.tabIndex = 0;
      tabStop = each;
    };
  }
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
    next.focus();
  };
}
