// The view of one state machine: its diagram, its transitions, and the methods and tests of the chosen one.
"use strict";

/** The worst comes first. @type {Record<TransitionStatus, { className: string, sign: string, meaning: string }>} */
const TRANSITION_STATUSES = {
  undeclared: { className: "partly", sign: "!", meaning: "made, but not declared" },
  missed: { className: "missed", sign: "✕", meaning: "declared, but never made" },
  seen: { className: "covered", sign: "✓", meaning: "made by a test" },
};

/** @type {(title: string, items: Child[]) => Child} */
const chipList = (title, items) =>
  items.length > 0 && [element("h3", {}, title), expandableList("ul", "chips", items, 8, (item) => item)];

/** @type {(transitions: Transition[]) => Child[]} */
function methodLinks(transitions) {
  const byPlace = new Map(transitions.flatMap(({ methods }) => methods).map((method) => [placeText(method), method]));
  return [...byPlace.values()].map((method) => placeLink(method, method.name));
}

/** @type {(transitions: Transition[]) => Child[]} */
const testLinks = (transitions) => [...new Set(transitions.flatMap(({ tests }) => tests))].map(testLink);

/** A missed transition has no methods or tests of its own, so it shows those that come nearest.
 * @type {(machine: Machine, transition: Transition) => Child} */
function transitionDetails({ transitions }, transition) {
  const { from, to, status, declaration } = transition;
  const advice = {
    undeclared: "Either a method is wrong, or the type's `transitions` attribute lacks this one.",
    missed: "Write a test that makes it, or take it out of the type's `transitions` attribute.",
    seen: "",
  };
  const toSameState = transitions.filter((each) => each.to === to);
  const throughStart = transitions.filter((each) => each.from === from || each.to === from);
  return [
    element("h2", {}, code(from), " → ", code(to)),
    remark(
      prose(`${capitalize(TRANSITION_STATUSES[status].meaning)}. ${advice[status]} `),
      declaration && ["It is declared at ", placeLink(declaration), "."],
    ),
    status === "missed"
      ? [
          chipList(`Methods that lead to ${to}`, methodLinks(toSameState)),
          chipList(`Tests that get to ${from}`, testLinks(throughStart)),
        ]
      : [chipList("Methods", methodLinks([transition])), chipList("Tests", testLinks([transition]))],
  ];
}

/** @type {(machine: Machine) => string} */
function machineSummary({ transitions }) {
  const countOf = (/** @type {TransitionStatus} */ wanted) =>
    transitions.filter(({ status }) => status === wanted).length;
  const made = `Tests made ${count(transitions.length - countOf("missed"), "transition")}`;
  if (transitions.every(({ declaration, status }) => !declaration && status === "seen")) {
    return `${made}. None is declared; \`cargo ctxcov transitions\` prints an attribute to start from.`;
  }
  const declared = REPORT.is_narrowed ? "those that are declared in the code of this report" : "the declared ones";
  return `${made}, ${countOf("undeclared")} of them undeclared, and missed ${countOf("missed")} of ${declared}.`;
}

/** @type {(route: Route) => View} */
function transitionsView(route) {
  const largest = REPORT.machines.toSorted((one, other) => other.transitions.length - one.transitions.length)[0];
  const machine = route.name ? REPORT.machines.find(({ name }) => name === route.name) : largest;
  if (!machine) return null;
  const routeOf = (/** @type {Transition} */ { key }) => ({ ...route, transition: key });
  const statuses = /** @type {TransitionStatus[]} */ (Object.keys(TRANSITION_STATUSES));
  const worstFirst = statuses.flatMap((wanted) => machine.transitions.filter(({ status }) => status === wanted));
  const rows = worstFirst.map((transition) => {
    const { className, sign, meaning } = TRANSITION_STATUSES[transition.status];
    const name = link(routeOf(transition), `${transition.from} → ${transition.to}`);
    return element("li", { "data-transition": transition.key }, name, mark(className, `${sign} ${meaning}`));
  });
  const legendEntries = statuses
    .filter((wanted) => worstFirst.some(({ status }) => status === wanted))
    .map((status) =>
      element("span", {}, element("i", { class: `arrow-sample is-${status}` }), TRANSITION_STATUSES[status].meaning),
    );
  const diagram = element("div", { class: "card padded scrolls", tabindex: 0 }, stateDiagram(machine, routeOf));
  const details = element("div", { class: "card padded details", tabindex: -1 });
  const columns = element(
    "div",
    { class: "two-columns wide" },
    element("div", {}, diagram, legend([], legendEntries)),
    element("div", {}, details, element("ul", { class: "rows card" }, rows)),
  );
  const options = REPORT.machines.map(({ name }) => ({ value: name, text: name }));
  const choose = (/** @type {string} */ name) => navigate({ name, transition: null });

  /** @type {Select} */
  const select = ({ transition }) => {
    const chosen = worstFirst.find(({ key }) => key === transition) ?? worstFirst[0];
    for (const each of columns.querySelectorAll("[data-transition]")) {
      each.classList.toggle("chosen", each.getAttribute("data-transition") === chosen.key);
    }
    details.replaceChildren(element("div", {}, transitionDetails(machine, chosen)));
    return transition ? details : null;
  };
  const content = [
    element("h1", {}, `Transitions of ${machine.name}`),
    remark(prose(machineSummary(machine)), " Choose an arrow for its methods and tests."),
    options.length > 1 && element("div", { class: "tools" }, dropdown("type", options, machine.name, choose)),
    columns,
  ];
  return { content, select };
}
