// The view of the mutants that no test detected.
"use strict";

const MAX_CONTEXT_GAPS = 4;

/** @type {(mutant: UndetectedMutant) => Child} */
function undetectedRow({ id, file, line, change, status, advice, subsumed, gaps }) {
  const contexts = gaps.slice(0, MAX_CONTEXT_GAPS).join(", ") + (gaps.length > MAX_CONTEXT_GAPS ? ", …" : ".");
  const note = (/** @type {string} */ text) => element("span", { class: "advice" }, prose(text));
  return [
    link({ ...sourceRoute(file, line), mutant: id }, prose(change)),
    element("small", {}, `${status} · ${REPORT.files[file].path}:${line}`),
    advice && note(`${capitalize(advice)}.`),
    subsumed.length > 0 && note(`That test also kills: ${subsumed.join(", ")}.`),
    gaps.length > 0 && element("span", { class: "hint" }, prose(`Its function never ran ${contexts}`)),
  ];
}

/** @type {(mutants: UndetectedMutant[], limit: number) => HTMLElement} */
const undetectedList = (mutants, limit) => expandableList("ul", "rows card", mutants, limit, undetectedRow);

/** The tests to write for one function. @type {(survivors: FunctionSurvivors) => Child} */
function functionItem({ name, is_unchecked, tests }) {
  return [
    element("h3", {}, element("code", {}, name)),
    is_unchecked && element("p", { class: "hint" }, "Its whole body can be replaced, and no test notices."),
    expandableList("ul", "rows", tests, 3, undetectedRow),
  ];
}

/** @type {(mutation: Mutation) => HTMLElement} */
function survivalByOperator({ operators }) {
  const rows = operators.map(([name, { covered, total }]) => {
    const undetected = { covered: total - covered, total };
    const figure = element("small", {}, `${undetected.covered} of ${total}, ${percent(undetected)}`);
    return element("div", { class: "plot-row survival" }, element("span", {}, name), bar(undetected), figure);
  });
  return section(
    "Survival by operator",
    remark(
      "Each bar is the share of one kind of change that no test noticed. A long one shows what the tests do not check.",
    ),
    element("div", { class: "card padded" }, rows),
  );
}

/** @type {(grid: CheckGrid) => Child} */
function checkGrid({ title, contexts, rows }) {
  const headings = contexts.map((name) => element("th", { scope: "col", title: name }, element("span", {}, name)));
  const tableRows = rows.map(({ name, file, line, cells }) => {
    const heading = element("th", { scope: "row", title: name }, link(sourceRoute(file, line), name));
    const signs = cells.map((cell) => cell && element("span", { class: `sign ${cell[0]}` }, cell[1]));
    const marks = signs.map((sign) => element("td", {}, sign));
    return element("tr", {}, heading, marks);
  });
  const header = element("thead", {}, element("tr", {}, element("td"), headings));
  const table = element("table", { class: "grid checks" }, header, element("tbody", {}, tableRows));
  return [element("h3", {}, prose(title)), element("div", { class: "card scrolls frame" }, table)];
}

/** @type {(mutation: Mutation) => Child} */
function checksByContext({ context_score, checks }) {
  const meaning = "“Only run” means that tests reach the function's mutants there, and detect none of them.";
  return context_score && section("By context", remark(`${context_score}. ${meaning}`), checks.map(checkGrid));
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
    element("div", { class: "tools" }, box),
    lists,
    checksByContext(mutation),
    mutation.operators.length > 0 && survivalByOperator(mutation),
  ];
}
