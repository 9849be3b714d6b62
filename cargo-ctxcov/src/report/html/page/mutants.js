// The view of the mutants that no test detected, as tests to write.
"use strict";

/** A list in a sentence, whose items past the first few are behind a button.
 * @type {(start: string, items: string[]) => Child} */
function inlineList(start, items) {
  const MAX_SHOWN = 4;
  if (!items.length) return null;
  const sentence = element("span", { class: "advice" });
  const showAll = element("button", { type: "button", class: "inline" }, `and ${items.length - MAX_SHOWN} more`);
  const draw = (/** @type {string[]} */ shown) => prose(`${start} ${shown.join(", ")}`);
  showAll.onclick = () => sentence.replaceChildren(element("span", {}, draw(items), "."));
  return populate(sentence, {}, [draw(items.slice(0, MAX_SHOWN)), items.length > MAX_SHOWN ? [" ", showAll] : "."]);
}

/** @type {(mutant: UndetectedMutant) => Child} */
function undetectedRow(mutant) {
  const { id, file, line, change, status, advice, subsumed, gaps } = mutant;
  return [
    link({ ...sourceRoute(file, line), mutant: id }, prose(change)),
    element("small", {}, `${status} · ${placeText(mutant)}`),
    advice && element("span", { class: "advice" }, prose(`${capitalize(advice)}.`)),
    inlineList("That test also kills:", subsumed),
    inlineList("Its function never ran", gaps),
  ];
}

/** @type {(mutants: UndetectedMutant[], limit: number) => HTMLElement} */
const undetectedList = (mutants, limit) => expandableList("ul", "rows card", mutants, limit, undetectedRow);

/** The tests to write for one function. @type {(survivors: FunctionSurvivors) => Child} */
function functionItem({ name, is_unchecked, tests }) {
  return [
    element("h3", {}, code(name)),
    is_unchecked && element("p", { class: "hint" }, "Its whole body can be replaced, and no test notices."),
    expandableList("ul", "rows", tests, 3, undetectedRow),
  ];
}

/** The undetected mutants that match a search. @type {(mutation: Mutation, text: string) => Child} */
function undetectedSections({ functions, uncovered, equivalent }, text) {
  const matches = (/** @type {UndetectedMutant} */ { file, change }) =>
    `${REPORT.files[file].path} ${change}`.toLowerCase().includes(text);
  const withTests = functions
    .map((each) => ({ ...each, tests: each.tests.filter(matches) }))
    .filter(({ tests }) => tests.length > 0);
  const listed = (/** @type {string} */ title, /** @type {UndetectedMutant[]} */ mutants) =>
    mutants.some(matches) && section(title, undetectedList(mutants.filter(matches), 10));
  const sections = [
    withTests.length > 0 &&
      section("Tests to write", expandableList("ol", "suggestions card", withTests, 10, functionItem)),
    listed("Reached by no test", uncovered),
    listed("Equivalent: no test can kill these", equivalent),
  ];
  return sections.some(Boolean) ? sections : remark("No undetected mutant is found.");
}

function mutantsView() {
  const mutation = REPORT.mutation;
  if (!mutation) return null;
  const lists = element("div");
  const box = searchBox("Find a function or file", (text) => {
    lists.replaceChildren(element("div", {}, undetectedSections(mutation, text)));
  });
  return [
    element("h1", {}, "Mutants"),
    remark([mutation.score, mutation.statuses, mutation.needs].filter(Boolean).join(". ") + "."),
    mutation.untried > 0 &&
      element("p", { class: "notice caution" }, `${count(mutation.untried, "mutant")} not tried, so more may survive.`),
    element("div", { class: "tools" }, box),
    lists,
    mutation.operators.length > 0 && survivalByOperator(mutation),
  ];
}
