// The view of MC/DC: for each decision, the evaluations that tests made, and those that would close its gaps.
"use strict";

/** The operands are called A, B, C and so on. @type {(operand: number) => string} */
const operandLetter = (operand) => (operand < 26 ? String.fromCharCode(65 + operand) : `#${operand + 1}`);

/** @type {(decision: Decision) => boolean} */
const hasMissedOperand = ({ operands }) => operands.some(({ covered }) => covered === false);

/** @type {(operand: Operand, index: number) => Child} */
function operandItem({ text, covered, rows }, index) {
  const status = covered
    ? mark("covered", `✓ shown by rows ${rows.map((row) => row + 1).join(" and ")}`)
    : mark(covered === null ? "plain" : "missed", covered === null ? "not counted" : "✕ never decided alone");
  return [element("dt", {}, operandLetter(index)), element("dd", {}, code(text), " ", status)];
}

/** @type {(evaluation: Evaluation) => Child} */
const truthCells = ({ values, outcome }) =>
  [...values, outcome].map((value) => element("td", {}, value === null ? "–" : String(value)));

/** @type {(decision: Decision) => HTMLElement} */
function truthTable({ function: name, operands, seen, missing }) {
  const seenRows = seen.map((row, index) => {
    const tests =
      row.test_count > 1 ? [`${count(row.test_count, "test")}, such as `, testLink(row.test)] : testLink(row.test);
    return element("tr", {}, rowHeading(String(index + 1)), truthCells(row), element("td", {}, tests));
  });
  const missingRows = missing.map((row) => {
    const purpose = `Write this one, for ${new Intl.ListFormat("en-GB").format(row.operands.map(operandLetter))}`;
    return element("tr", { class: "missed" }, rowHeading("✕"), truthCells(row), element("td", {}, purpose));
  });
  const titles = ["Row", ...operands.map((_, index) => operandLetter(index)), "Result", "Test"];
  return scrollingTable(
    `Evaluations in ${name}`,
    "values",
    titles.map((title) => columnHeading(title)),
    [seenRows, missingRows],
  );
}

/** @type {(decision: Decision) => Child} */
function decisionItem(decision) {
  return [
    element("h2", {}, code(decision.function), element("small", {}, placeLink(decision))),
    element("dl", { class: "facts" }, decision.operands.map(operandItem)),
    truthTable(decision),
  ];
}

function decisionsView() {
  if (!REPORT.decisions.length) return null;
  const withGaps = REPORT.decisions.filter(hasMissedOperand);
  // A decision that never ran needs any test at all, which the overview asks for already.
  const hasRun = (/** @type {Decision} */ { seen }) => seen.length > 0;
  const gapsFirst = [...withGaps.filter(hasRun), ...withGaps.filter((each) => !hasRun(each))];
  const all = [...gapsFirst, ...REPORT.decisions.filter((each) => !hasMissedOperand(each))];
  const list = element("div");
  const box = searchBox("Find a function or file", (text) => {
    const matching = all.filter((each) => `${each.function} ${placeText(each)}`.toLowerCase().includes(text));
    const none = remark("No decision matches.");
    list.replaceChildren(matching.length ? expandableList("ol", "suggestions card", matching, 10, decisionItem) : none);
  });
  return [
    element("h1", {}, "MC/DC"),
    remark(
      `${withGaps.length} of ${count(REPORT.decisions.length, "decision")} with `,
      prose("`&&` or `||` lack a test. "),
      "An operand is shown to decide the result by two rows that differ in it and in the result, and in nothing else " +
        "that both evaluated. A dash means that the operand was not evaluated.",
    ),
    element("div", { class: "tools" }, box),
    list,
  ];
}
