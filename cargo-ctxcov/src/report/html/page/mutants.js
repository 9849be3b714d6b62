// The mutants that no test detected.
"use strict";

/** @type {(mutants: Mutation["undetected"], first: number) => HTMLElement} */
const undetectedList = (mutants, first) =>
  shortList("ul", "rows card", mutants, first, ({ id, file, line, change, status, gaps }) => [
    link({ ...inSource(file, line), mutant: id }, prose(change)),
    element("small", {}, `${status} · ${REPORT.files[file].path}:${line}`),
    gaps.length > 0 && element("span", { class: "hint" }, prose(`Its function never ran ${gaps.slice(0, 4).join(", ")}${gaps.length > 4 ? ", …" : "."}`)),
  ]);

/** @type {(mutation: Mutation) => HTMLElement} */
function survivalByOperator({ operators }) {
  const row = (/** @type {[string, Figure]} */ [name, { covered, total }]) => {
    const undetected = { covered: total - covered, total };
    const figure = element("small", {}, `${undetected.covered} of ${total}, ${percent(undetected)}`);
    return element("div", { class: "plot-row inverse" }, element("span", {}, name), bar(undetected), figure);
  };
  return section(
    "Survival by operator",
    remark("Each bar is the share of one kind of change that no test noticed. A long one shows what the tests do not check."),
    element("div", { class: "card padded" }, operators.map(row)),
  );
}

function mutantsView() {
  const mutation = REPORT.mutation;
  if (!mutation) return null;
  const list = element("div");
  const box = searchBox("Find a function or file", (text) => {
    const found = mutation.undetected.filter(({ file, change }) => `${REPORT.files[file].path} ${change}`.toLowerCase().includes(text));
    list.replaceChildren(found.length ? undetectedList(found, 20) : remark("There is none."));
  });
  return [
    element("h1", {}, "Mutants"),
    remark(`${mutation.score}. ${mutation.statuses}.`),
    section("Changes that no test notices", element("div", { class: "tools" }, box), list),
    mutation.operators.length > 0 && survivalByOperator(mutation),
  ];
}
