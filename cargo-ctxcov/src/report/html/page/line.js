// One line of the source view: its colour and its marks.
"use strict";

/** The index of no context or test, which `findIndex` and `indexOf` give. In a `Filter` it matches all. */
const ANY = -1;

/** The index of the empty set in `Source.sets`. */
const NO_TESTS = 0;

/** The tests that ran a site and pass the filter. `undefined` if the filter's context does not apply to the site.
 * @type {(source: Source, site: Site, filter: Filter) => number[] | undefined} */
function testsAt(source, site, { context, test }) {
  const tests = source.sets[context === ANY ? site.tests : site.contexts[context]];
  return test === ANY ? tests : tests?.filter((each) => each === test);
}

/** The contexts that apply to any of `sites`. @type {(sites: Site[]) => number[]} */
const contextsOf = (sites) => [...new Set(sites.flatMap((site) => Object.keys(site.contexts).map(Number)))];

/** A line's coloured code, underlined from the column `missedFrom` on.
 * @type {(spans: Span[], missedFrom: number) => Child} */
function highlightedCode(spans, missedFrom) {
  /** @type {Child[]} */
  const nodes = [];
  let column = 1;
  for (const [kind, text] of spans) {
    // Columns count code points, and a string's indices do not.
    const characters = [...text];
    const cut = Math.max(0, missedFrom - column);
    const missed = characters.slice(cut).join("");
    const content = missed ? [characters.slice(0, cut).join(""), element("u", {}, missed)] : text;
    nodes.push(kind ? element("span", { class: `token-${kind}` }, content) : content);
    column += characters.length;
  }
  return nodes;
}

/** @type {(spans: Span[]) => number} */
function indentWidth(spans) {
  const text = spans.map(([, text]) => text).join("");
  return text.replaceAll("\t", "    ").search(/\S|$/);
}

/** @type {(missed: Context[]) => HTMLElement} */
function contextGapMark(missed) {
  const isSingle = missed.length === 1;
  if (missed.every(({ kind }) => kind === "constructor")) {
    return mark("missed", `✕ never given ${isSingle ? `the ${missed[0].name}` : `${missed.length} values`}`);
  }
  const text = isSingle ? `gap ${withoutBackticks(missed[0].phrase)}` : `gaps in ${missed.length} contexts`;
  return mark("missed", `✕ ${text}`);
}

/** @type {(result: SiteResult) => Child} */
function outcomeMark({ site, hasRun }) {
  if (!site.outcome) return null;
  if (!hasRun) return mark("missed", `✕ ${site.outcome}`, site.miss);
  return site.criterion === "branch" && mark("covered", `✓ ${site.outcome}`);
}

/** @type {(mutants: Mutant[]) => Child} */
function mutantMarks(mutants) {
  const countOf = (/** @type {MutantResult} */ wanted) => mutants.filter(({ result }) => result === wanted).length;
  const [detected, undetected, untried] = [countOf("detected"), countOf("undetected"), countOf("untried")];
  return [
    undetected > 0 && mark("missed", `▲ ${undetected} undetected`),
    detected > 0 && mark("plain", `△ ${detected} detected`),
    untried > 0 && mark("untried", `? ${untried} not tried`),
  ];
}

/** @type {(finding: Finding) => HTMLElement} */
const findingMark = ({ id, title }) =>
  element("a", { class: "mark missed", href: routeUrl({ view: "findings", finding: id }), title }, "⚑ finding");

/** @type {(note: Note) => HTMLElement} */
const noteMark = ({ partly, reason }) => mark("unmeasured", prose(`${partly ? "partly" : "not"} measured: ${reason}`));

/** Sums up whether each of some sites ran. @type {(hasRun: boolean[]) => PairingCoverage} */
function combinedCoverage(hasRun) {
  if (hasRun.every(Boolean)) return "covered";
  return hasRun.some(Boolean) ? "partly" : "missed";
}

/** @type {(source: Source, line: Line, filter: Filter, route: Route) => HTMLElement} */
function lineRow(source, { number, sites, mutants, notes, findings }, filter, route) {
  const results = sites.flatMap((site) => {
    const tests = testsAt(source, site, filter);
    return tests ? [{ site, hasRun: tests.length > 0 }] : [];
  });
  const coverage = results.length ? combinedCoverage(results.map(({ hasRun }) => hasRun)) : null;
  const isUnfiltered = filter.context === ANY && filter.test === ANY;
  const contextGaps = isUnfiltered ? [...new Set(sites.flatMap((site) => site.gaps))] : [];
  const marks = [
    // On a line that never ran, every outcome is missed, so marks would add nothing.
    coverage !== "missed" && results.map(outcomeMark),
    contextGaps.length > 0 && contextGapMark(contextGaps.map((context) => REPORT.contexts[context])),
    mutantMarks(mutants),
    findings.map(findingMark),
    notes.map(noteMark),
  ];

  const missedSites = results.filter(({ hasRun }) => !hasRun).map(({ site }) => site);
  const missedStatements = missedSites.filter((site) => !site.outcome);
  const spans = source.lines[number - 1];
  const text = element("code", {}, highlightedCode(spans, Math.min(...missedStatements.map(({ column }) => column))));
  const hasSurvivor = mutants.some(({ result }) => result === "undetected");
  const hasGap = missedSites.length + contextGaps.length + findings.length > 0 || hasSurvivor;
  const hasPanel = sites.length + mutants.length > 0;
  const { sign, meaning } = coverage ? SIGNS[coverage] : { sign: "", meaning: "no goal" };
  const href = routeUrl({ ...route, line: number, mutant: null });
  return element(
    "div",
    { class: `line ${coverage ?? ""} ${hasGap ? "has-gap" : ""} ${hasPanel ? "has-panel" : ""}`, "data-line": number },
    element("a", { href, "aria-label": `Line ${number}: ${meaning}` }, String(number)),
    element("i", { "aria-hidden": "true" }, sign),
    element("div", { style: `--indent:${indentWidth(spans)}ch` }, text, marks),
  );
}
