// Where the reader is in a page: remembering that, going back to it, and bringing an element into view.
"use strict";

const MAIN = /** @type {HTMLElement} */ (document.querySelector("main"));

/** An element counts as in view only with this much room below it, for what opens there. */
const BOTTOM_MARGIN_PX = 140;

/** @type {Position} */
const TOP_OF_PAGE = { scrollY: 0, anchor: null, boxes: [], focused: null };

/** Where the bar that sticks to the top of the source view ends. */
const topOfView = () => Math.max(0, MAIN.querySelector(".file-bar")?.getBoundingClientRect().bottom ?? 0);

/** @type {(line: Route[string]) => HTMLElement | null} */
const lineElement = (line) => MAIN.querySelector(`[data-line="${Number(line)}"]`);

/** @type {(node: Element) => boolean} */
function isInView(node) {
  const { top } = node.getBoundingClientRect();
  return top >= topOfView() && top < innerHeight - BOTTOM_MARGIN_PX;
}

/** The browser only estimates the height of source that is out of view. Scrolling to it needs the true heights.
 * @type {(node: Element) => void} */
function layOutAround(node) {
  const chunk = node.closest(".chunk");
  for (const each of [chunk?.previousElementSibling, chunk, chunk?.nextElementSibling]) each?.classList.add("laid-out");
}

/** In the source view a line is the anchor: the one that `route` goes to if that is in view, or else the top one.
 * @type {(route: Route) => Position} */
function currentPosition(route) {
  const wanted = lineElement(route.line);
  const atTop = document.elementFromPoint(innerWidth / 2, topOfView() + 2);
  const topLine = atTop?.closest(".line") ?? atTop?.closest(".panel")?.previousElementSibling;
  const anchor = wanted && isInView(wanted) ? wanted : topLine;
  const boxes = [...MAIN.querySelectorAll(".scrolls")];
  return {
    scrollY,
    anchor: anchor ? { line: anchor.getAttribute("data-line"), top: anchor.getBoundingClientRect().top } : null,
    boxes: boxes.map((box) => ({ box, left: box.scrollLeft, top: box.scrollTop })),
    focused: document.activeElement,
  };
}

/** @type {(position: Position) => void} */
function restorePosition({ scrollY, anchor, boxes }) {
  for (const { box, left, top } of boxes) box.scrollTo(left, top);
  const line = anchor && lineElement(anchor.line);
  if (!line) return scrollTo(0, scrollY);
  layOutAround(line);
  scrollBy(0, line.getBoundingClientRect().top - anchor.top);
}

/** An element that is not in view goes a third of the way down the window. @type {(node: Element) => void} */
function reveal(node) {
  layOutAround(node);
  if (!isInView(node)) scrollBy(0, node.getBoundingClientRect().top - innerHeight / 3);
}
