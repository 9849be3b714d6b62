// The overview's sections on a hunt: its findings, its observations, and what it could not try.
"use strict";

/** @type {(hunt: Hunt) => Child} */
function huntSections({ summary, findings, observations, untried }) {
  return [
    section(
      "Findings",
      remark(summary),
      findings.length > 0 && expandableList("ol", "suggestions card", findings, 10, findingItem),
    ),
    observations.length > 0 &&
      section("Calls that no test makes", expandableList("ul", "rows card", observations, 5, huntRow)),
    untried.length > 0 && section("Not tried", expandableList("ul", "rows card", untried, 3, huntRow)),
  ];
}

/** @type {(place: HuntPlace) => HTMLElement} */
function placeLink({ file, line }) {
  const { path, figures } = REPORT.files[file];
  // A file without figures has no source view to link to.
  const hasView = Object.keys(figures).length > 0;
  return element("small", {}, hasView ? link(sourceRoute(file, line), `${path}:${line}`) : `${path}:${line}`);
}

/** @type {(finding: Finding) => Child} */
function findingItem(finding) {
  const parts = finding.parts.map(([label, text]) => [
    element("dt", {}, label),
    element("dd", {}, label === "rule" ? prose(text) : element("code", {}, text)),
  ]);
  return [
    element("h3", {}, element("span", {}, prose(finding.title)), placeLink(finding)),
    element("dl", { class: "finding" }, parts),
  ];
}

/** @type {(row: HuntRow) => Child} */
function huntRow(row) {
  return [
    element("span", {}, prose(row.sentence)),
    placeLink(row),
    row.hint && element("span", { class: "hint" }, prose(row.hint)),
  ];
}
