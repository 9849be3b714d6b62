// The view of the mutants that no test detected.
"use strict";

const MAX_CONTEXT_GAPS = 4;

/** @type {(mutant: UndetectedMutant) => Child} */
function undetectedRow({ id, file, line, change, status, gaps }) {
  const contexts = gaps.slice(0, MAX_CONTEXT_GAPS).join(", ") + (gaps.length > MAX_CONTEXT_GAPS ? ", …" : ".");
  return [
    link({ ...sourceRoute(file, line), mutant: id }, prose(change)),
    element("small", {}, `${status} · ${REPORT.files[file].path}:${line}`),
    gaps.length > 0 && element("span", { class: "hint" }, prose(`Its function never ran ${contexts}`)),
  ];
}

/** @type {(mutants: UndetectedMutant[], limit: number) => HTMLElement} */
const undetectedList = (mutants, limit) => expandableList("ul", "rows card", mutants, limit, undetectedRow);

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

function mutantsView() {
  const mutation = REPORT.mutation;
  if (!mutation) return null;
  const list = element("div");
  const box = searchBox("Find a function or file", (text) => {
    const matches = (/** @type {UndetectedMutant} */ { file, change }) =>
      `${REPORT.files[file].path} ${change}`.toLowerCase().includes(text);
    const found = mutation.undetected.filter(matches);
    list.replaceChildren(found.length ? undetectedList(found, 20) : remark("There is none."));
  });
  return [
    element("h1", {}, "Mutants"),
    remark(`${mutation.score}. ${mutation.statuses}.`),
    section("Changes that no test notices", element("div", { class: "tools" }, box), list),
    mutation.operators.length > 0 && survivalByOperator(mutation),
  ];
}
