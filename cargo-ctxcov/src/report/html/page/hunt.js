// The view of a hunt: its findings, its observations, and what it could not try.
"use strict";

/** @type {() => View} */
function findingsView() {
  if (!REPORT.hunt) return null;
  const { summary, findings, observations, untried } = REPORT.hunt;
  const items = findings.map(findingItem);
  const meaning = " Each finding is a fault that happened twice, on an object that one of your tests built.";
  const content = [
    element("h1", {}, "Findings"),
    remark(summary, items.length > 0 && meaning),
    items.length > 0 && element("ol", { class: "suggestions card" }, items),
    observations.length > 0 &&
      section(
        "Calls that no test makes",
        remark("No rule says what these must give. If a result looks wrong, it is a fault; if right, a test to write."),
        expandableList("ul", "rows card", observations, 8, huntRow),
      ),
    untried.length > 0 && section("Not tried", expandableList("ul", "rows card", untried, 3, huntRow)),
  ];
  /** @type {Select} */
  const select = (route) => {
    items.forEach((item, index) => item.classList.toggle("chosen", findings[index].id === route.finding));
    return items.find((item) => item.classList.contains("chosen")) ?? null;
  };
  return { content, select };
}

/** @type {(label: string, text: string) => Child} */
function findingPart(label, text) {
  const test = label === "test" ? REPORT.tests.indexOf(text) : -1;
  if (test >= 0) return testLink(test);
  return label === "rule" ? prose(text) : code(text);
}

/** @type {(finding: Finding) => HTMLElement} */
function findingItem(finding) {
  const parts = finding.parts.map(([label, text]) => [
    element("dt", {}, label),
    element("dd", {}, findingPart(label, text)),
  ]);
  const title = element("span", {}, prose(finding.title), " ", finding.is_accepted && mark("plain", "accepted"));
  const heading = element("h2", {}, title, element("small", {}, placeLink(finding)));
  return element("li", { tabindex: -1 }, heading, element("dl", { class: "facts" }, parts));
}

/** @type {(row: HuntRow) => Child} */
function huntRow(row) {
  return [
    element("span", {}, prose(row.sentence)),
    element("small", {}, placeLink(row)),
    row.hint && element("span", { class: "advice remark" }, prose(row.hint)),
  ];
}
