// The pages of one type and of one test, which the search leads to.
"use strict";

/** A type's impls write its parameters in their own ways, and its grid has none. @type {(type: string) => string} */
const withoutGenerics = (type) => type.replace(/(?<=\w)<.*>$/, "");

/** @type {(entry: FunctionEntry) => Child} */
function functionRow(entry) {
  const { covered, total } = entry.figure;
  const [noun, verb] = REPORT.criteria.length > 0 ? ["statement", "ran"] : ["mutant", "detected"];
  const figure = `${covered} of ${count(total, noun)} ${verb}`;
  return [
    element(
      "span",
      {},
      placeLink(entry, entry.name),
      " ",
      total > 0 && mark(covered < total ? "missed" : "plain", figure),
    ),
    element("small", {}, placeText(entry)),
  ];
}

/** @type {(route: Route) => Child} */
function typeView({ name }) {
  const isThisType = (/** @type {string | null} */ type) => type !== null && withoutGenerics(type) === name;
  const methods = REPORT.functions.filter(({ owner }) => isThisType(owner));
  const hasColumn = (/** @type {Grid} */ grid) => grid.contexts.some((each) => isThisType(REPORT.contexts[each].name));
  const grids = REPORT.grids.filter((grid) => isThisType(grid.owner) || hasColumn(grid));
  const machines = REPORT.machines.filter(({ type }) => isThisType(type));
  if (!methods.length && !grids.length) return null;
  const diagramLink = (/** @type {Machine} */ machine) =>
    element("p", {}, link({ view: "transitions", name: machine.name }, `The state diagram of ${machine.name}`));
  return [
    element("h1", {}, String(name)),
    narrowingRemark(),
    machines.map(diagramLink),
    grids.length > 0 && section("Contexts", element("div", { class: "figures" }, grids.map(gridCard))),
    methods.length > 0 && section("Methods", expandableList("ul", "rows card", methods, 40, functionRow)),
  ];
}

/** The functions of a file that a test entered, and the mutants there that it killed.
 * @type {(file: number, test: number) => Promise<{ entered: FunctionEntry[], killed: (Mutant & Place)[] }>} */
async function workOfTest(file, test) {
  const source = await loadSource(file);
  if (!source) return { entered: [], killed: [] };
  const hasTest = source.sets.map((set) => set.includes(test));
  const entries = source.sites.filter((site) => site.criterion === "function" && hasTest[site.tests]);
  const lines = new Set(entries.map(({ line }) => line));
  return {
    entered: REPORT.functions.filter((each) => each.file === file && lines.has(each.line)),
    killed: source.mutants.filter((mutant) => hasTest[mutant.killed_by]).map((mutant) => ({ ...mutant, file })),
  };
}

/** @type {(route: Route) => Promise<Child>} */
async function testView({ name }) {
  const test = REPORT.tests.indexOf(String(name));
  if (test < 0) return null;
  const files = [...REPORT.files.keys()].filter((file) => REPORT.files[file].has_source);
  const work = await Promise.all(files.map((file) => workOfTest(file, test)));
  const entered = work.flatMap((each) => each.entered);
  const killed = work.flatMap((each) => each.killed);
  const failure = REPORT.failures.find((each) => each.test === test);
  /** @type {(place: Place, change: Route, text: Child) => Child} */
  const row = (place, change, text) => [
    link({ ...sourceRoute(place.file, place.line), ...change }, text),
    element("small", {}, placeText(place)),
  ];
  return [
    element("h1", {}, String(name)),
    narrowingRemark(),
    failure && [failureNotice(failure), element("pre", { class: "card padded" }, failure.output)],
    entered.length > 0 &&
      section(
        `It ran ${count(entered.length, "function")}`,
        remark("Each leads to the source as this test alone ran it."),
        expandableList("ul", "rows card", entered, 40, (each) => row(each, { test: name }, each.name)),
      ),
    killed.length > 0 &&
      section(
        `It killed ${count(killed.length, "mutant")}`,
        expandableList("ul", "rows card", killed, 10, (each) => row(each, { mutant: each.id }, prose(each.change))),
      ),
    entered.length + killed.length === 0 &&
      remark("This report has no function that it ran, and no mutant that it killed."),
  ];
}
