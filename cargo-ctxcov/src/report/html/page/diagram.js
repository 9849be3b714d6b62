// Draws a state machine: its states on an ellipse, in their declared order, and a curved arrow for each transition.
"use strict";

const NODE_HEIGHT = 30;
const NODE_PADDING = 24;
const CHARACTER_WIDTH = 8;
const MAX_NAME_CHARACTERS = 24;
/** How far an arrow may bend, as a share of its length, the best first. No bend is the negative of another, so two
 * opposite arrows never cover each other. */
const BENDS = [0.14, -0.04, -0.2, 0.3, -0.36, 0.46];
const ARROWHEAD_LENGTH = 11;
/** The number of points at which a curve is tested for having left a state's box. */
const CURVE_STEPS = 60;
/** With more transitions than this, their labels would cover each other. */
const MAX_LABELLED_TRANSITIONS = 8;

/** @type {(text: string) => string} */
function shortened(text) {
  const characters = [...text];
  return characters.length > MAX_NAME_CHARACTERS ? `${characters.slice(0, MAX_NAME_CHARACTERS - 1).join("")}…` : text;
}

/** The first state is on the left, and the others follow clockwise. @type {(states: string[]) => StateBox[]} */
function placeStates(states) {
  const widths = states.map((name) => [...shortened(name)].length * CHARACTER_WIDTH + NODE_PADDING);
  const radiusX = Math.max(110, Math.max(...widths) * 0.85, (states.length * (Math.max(...widths) + 40)) / 5.2);
  const radiusY = states.length < 3 ? 0 : Math.max(85, radiusX * 0.62);
  return states.map((name, index) => {
    const angle = (2 * Math.PI * index) / states.length;
    return { name, x: -radiusX * Math.cos(angle), y: -radiusY * Math.sin(angle), width: widths[index] };
  });
}

/** @type {(box: StateBox, point: Point) => boolean} */
const holds = (box, { x, y }) => Math.abs(x - box.x) < box.width / 2 + 2 && Math.abs(y - box.y) < NODE_HEIGHT / 2 + 2;

/** The points of the curve between two boxes, without those inside either.
 * @type {(from: StateBox, to: StateBox, bend: number) => Point[]} */
function curveBetween(from, to, bend) {
  const control = { x: (from.x + to.x) / 2 + (to.y - from.y) * bend, y: (from.y + to.y) / 2 - (to.x - from.x) * bend };
  const points = Array.from({ length: CURVE_STEPS + 1 }, (_, step) => {
    const t = step / CURVE_STEPS;
    const along = (/** @type {"x" | "y"} */ axis) =>
      (1 - t) ** 2 * from[axis] + 2 * t * (1 - t) * control[axis] + t ** 2 * to[axis];
    return { x: along("x"), y: along("y") };
  });
  const outside = points.filter((point) => !holds(from, point) && !holds(to, point));
  return outside.length > 1 ? outside : points;
}

/** An arrow that passed behind a third state would seem to start there.
 * @type {(from: StateBox, to: StateBox, boxes: StateBox[]) => Point[]} */
function clearCurveBetween(from, to, boxes) {
  const curves = BENDS.map((bend) => curveBetween(from, to, bend));
  const isClear = (/** @type {Point} */ point) => !boxes.some((box) => holds(box, point));
  return curves.find((curve) => curve.every(isClear)) ?? curves[0];
}

/** @type {(points: Point[]) => string} */
const pathThrough = (points) => `M${points.map(({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}`;

/** @type {(curve: Point[]) => SVGElement} */
function arrowhead(curve) {
  const [before, tip] = curve.slice(-2);
  const angle = Math.atan2(tip.y - before.y, tip.x - before.x);
  const corners = [-0.4, 0.4].map((spread) => ({
    x: tip.x - ARROWHEAD_LENGTH * Math.cos(angle + spread),
    y: tip.y - ARROWHEAD_LENGTH * Math.sin(angle + spread),
  }));
  return svgElement("path", { class: "head", d: `${pathThrough([tip, ...corners])}Z` });
}

/** @type {(transition: Transition, curve: Point[]) => SVGElement} */
function arrowLabel({ status, methods }, curve) {
  const names = [...new Set(methods.map(({ name }) => name))].join(", ");
  const { x, y } = curve[Math.floor(curve.length / 2)];
  return svgElement("text", { x, y: y + 4 }, status === "missed" ? "never" : shortened(names));
}

/** `routeOf` gives the route that an arrow leads to.
 * @type {(machine: Machine, routeOf: (transition: Transition) => Route) => SVGElement} */
function stateDiagram({ name, states, transitions }, routeOf) {
  const boxes = placeStates(states);
  const arrows = transitions.map((transition) => {
    const { key, from, to, status } = transition;
    const curve = clearCurveBetween(boxes[states.indexOf(from)], boxes[states.indexOf(to)], boxes);
    const title = `${from} to ${to}: ${TRANSITION_STATUSES[status].meaning}`;
    // The list beside the diagram has the same links for the keyboard.
    const attributes = { class: `arrow is-${status}`, href: routeUrl(routeOf(transition)), tabindex: -1 };
    return svgElement(
      "a",
      { ...attributes, "data-transition": key },
      svgElement("title", {}, title),
      ["target", "stroke"].map((className) => svgElement("path", { class: className, d: pathThrough(curve) })),
      arrowhead(curve),
      transitions.length <= MAX_LABELLED_TRANSITIONS && arrowLabel(transition, curve),
    );
  });
  const nodes = boxes.map(({ name, x, y, width }) => [
    svgElement("rect", { x: x - width / 2, y: y - NODE_HEIGHT / 2, width, height: NODE_HEIGHT, rx: NODE_HEIGHT / 2 }),
    svgElement("text", { class: "state", x, y: y + 4 }, shortened(name)),
  ]);
  const left = Math.min(...boxes.map(({ x, width }) => x - width / 2)) - 12;
  const width = Math.max(...boxes.map(({ x, width }) => x + width / 2)) + 12 - left;
  const top = Math.min(...boxes.map(({ y }) => y)) - 45;
  const height = Math.max(...boxes.map(({ y }) => y)) + 45 - top;
  // It shrinks with the window, but only while its text stays legible.
  const style = `max-width:${width * 1.25}px;min-width:${width * 0.7}px`;
  const attributes = { class: "diagram", viewBox: `${left} ${top} ${width} ${height}`, style };
  return svgElement("svg", { ...attributes, role: "group", "aria-label": `The states of ${name}` }, arrows, nodes);
}
