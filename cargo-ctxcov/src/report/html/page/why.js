// The view of why the survivors survived, and so of what their tests lack.
"use strict";

/** @type {{ need: UndetectedMutant["need"], title: string, meaning: string }[]} */
const NEEDS = [
  {
    need: "input",
    title: "These need another input",
    meaning: "In each test the patch made no difference, or the expression around it hid that. No assertion can help.",
  },
  {
    need: "assertion",
    title: "These need an assertion",
    meaning: "The changed code gave another value in some test, and that test still passed. Make it check the result.",
  },
  {
    need: null,
    title: "These could not be compared",
    meaning: "The run has no values for these, as for a deleted call. The advice follows from the patch alone.",
  },
];

/** @type {(table: ValueTable) => HTMLElement} */
function valueTable([caption, { names, rows }]) {
  const header = [columnHeading(caption), names.map((name) => columnHeading(code(name)))];
  const cells = (/** @type {(string | null)[]} */ row) => row.map((value) => element("td", {}, value ?? "–"));
  return scrollingTable(
    caption,
    "values",
    header,
    rows.map((row) => element("tr", {}, element("td"), cells(row))),
  );
}

/** @type {(mutant: UndetectedMutant) => Child} */
const explainedRow = (mutant) => [
  undetectedRow(mutant),
  mutant.values.length > 0 && element("div", { class: "value-tables" }, mutant.values.map(valueTable)),
];

function whyView() {
  if (!REPORT.mutation?.needs) return null;
  const { needs, functions, equivalent } = REPORT.mutation;
  const leads = functions.flatMap(({ tests }) => tests);
  /** @type {(title: string, meaning: string, mutants: UndetectedMutant[]) => Child} */
  const group = (title, meaning, mutants) =>
    mutants.length > 0 && section(title, remark(meaning), expandableList("ul", "rows card", mutants, 5, explainedRow));
  return [
    element("h1", {}, "Why mutants survive"),
    remark(`${needs}. Survivors that one test would kill share an entry.`),
    NEEDS.map(({ need, title, meaning }) =>
      group(
        title,
        meaning,
        leads.filter((lead) => lead.need === need),
      ),
    ),
    group("These are equivalent", "No test can kill them. They still count in the score.", equivalent),
  ];
}
