// One line of the source view: its colour, its marks, and the panel that opens under it.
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

/** @type {(kind: string, text: Child, tooltip?: string) => HTMLElement} */
const mark = (kind, text, tooltip) => element("span", { class: `mark ${kind}`, title: tooltip }, text);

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
  return !site.minor && mark("covered", `✓ ${site.outcome}`);
}

/** @type {(mutants: Mutant[]) => Child} */
function mutantsMark(mutants) {
  const undetected = mutants.filter((mutant) => mutant.undetected).length;
  if (undetected > 0) return mark("missed", `▲ ${undetected} undetected`);
  return mutants.length > 0 && mark("plain", `△ ${mutants.length}`, count(mutants.length, "mutant"));
}

/** @type {(note: Note) => HTMLElement} */
const noteMark = ({ partly, reason }) => mark("unmeasured", prose(`${partly ? "partly" : "not"} measured: ${reason}`));

/** Sums up whether each of some sites ran. @type {(hasRun: boolean[]) => PairingCoverage} */
function combinedCoverage(hasRun) {
  if (hasRun.every(Boolean)) return "covered";
  return hasRun.some(Boolean) ? "partly" : "missed";
}

/** @type {(source: Source, line: Line, filter: Filter, route: Route) => HTMLElement} */
function lineRow(source, { number, sites, mutants, notes }, filter, route) {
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
    mutantsMark(mutants),
    notes.map(noteMark),
  ];

  const missedSites = results.filter(({ hasRun }) => !hasRun).map(({ site }) => site);
  const missedStatements = missedSites.filter((site) => !site.outcome);
  const spans = source.lines[number - 1];
  const code = element("code", {}, highlightedCode(spans, Math.min(...missedStatements.map(({ column }) => column))));
  const hasGap = missedSites.length > 0 || contextGaps.length > 0 || mutants.some(({ undetected }) => undetected);
  const { sign, meaning } = coverage ? SIGNS[coverage] : { sign: "", meaning: "no goal" };
  const href = routeUrl({ ...route, line: number, mutant: null });
  return element(
    "div",
    { class: `line ${coverage ?? ""} ${hasGap ? "has-gap" : ""}`, "data-line": number },
    element("a", { href, "aria-label": `Line ${number}: ${meaning}` }, String(number)),
    element("i", { "aria-hidden": "true" }, sign),
    element("div", { style: `--indent:${indentWidth(spans)}ch` }, code, marks),
  );
}

/** Links that filter the view by each test. @type {(title: string, tests: number[], route: Route) => Child} */
function testList(title, tests, route) {
  if (!tests.length) return null;
  const testLink = (/** @type {number} */ test) => link({ ...route, test: REPORT.tests[test] }, REPORT.tests[test]);
  const heading = element("h4", {}, `${title} ${count(tests.length, "test")}`);
  return [heading, expandableList("ul", "chips", tests, 6, testLink)];
}

/** Links that filter the view by each context, with how much of `sites` ran there.
 * @type {(sites: Site[], route: Route) => Child} */
function contextList(sites, route) {
  const contexts = contextsOf(sites);
  if (!contexts.length) return null;
  const contextLink = (/** @type {number} */ context) => {
    const testSets = sites.map((site) => site.contexts[context]).filter((set) => set !== undefined);
    const coverage = combinedCoverage(testSets.map((set) => set !== NO_TESTS));
    const { key, name } = REPORT.contexts[context];
    const href = routeUrl({ ...route, context: key });
    return element("a", { class: coverage, href }, `${SIGNS[coverage].sign} ${name}`);
  };
  return [element("h4", {}, "Contexts"), expandableList("ul", "chips", contexts, 20, contextLink)];
}

/** One side of a mutant's diff. @type {(code: string, className: string, sign: string) => Child} */
const diffSide = (code, className, sign) =>
  code.trim() && element("pre", { class: className }, code.replace(/^/gm, `${sign} `));

/** A mutant is open at first if the route names it or, where the route names none, if it is undetected.
 * @type {(source: Source, mutant: Mutant, route: Route) => HTMLElement} */
function mutantDetails(source, mutant, route) {
  const { id, status, undetected, change, diff, reason, advice, contexts, killed_by, reached_by, gaps } = mutant;
  const isOpen = route.mutant ? route.mutant === id : undetected;
  const [before, after] = diff;
  return element(
    "details",
    { class: "mutant", open: isOpen ? "" : null },
    element("summary", {}, mark(undetected ? "missed" : "plain", status), " ", prose(change)),
    diffSide(before, "before", "−"),
    diffSide(after, "after", "+"),
    advice && element("p", {}, prose(`${capitalize(advice)}.`)),
    contexts.length > 0 &&
      element("p", {}, contexts.map(([text, isMissed]) => mark(isMissed ? "missed" : "plain", prose(text)))),
    gaps.length > 0 && element("p", { class: "hint" }, prose(`Its function never ran ${gaps.join(", ")}.`)),
    reason && remark(prose(reason)),
    killed_by === NO_TESTS
      ? testList("Reached by", source.sets[reached_by], route)
      : testList("Killed by", source.sets[killed_by], route),
    remark("To try it: ", element("code", {}, `cargo ctxcov explain ${id} | git apply`)),
  );
}

/** The panel ignores the filter's test, since it lists the tests to choose from.
 * @type {(source: Source, line: Line, filter: Filter, route: Route) => HTMLElement | null} */
function linePanel(source, { sites, mutants }, { context }, route) {
  if (!sites.length && !mutants.length) return null;
  const testsInContext = (/** @type {Site} */ site) => testsAt(source, site, { context, test: ANY });
  const misses = new Set(sites.filter((site) => testsInContext(site)?.length === 0).map(({ miss }) => miss));
  const inContext = context === ANY ? "" : ` ${REPORT.contexts[context].phrase}`;
  const tests = new Set(sites.flatMap((site) => testsInContext(site) ?? []));
  return element(
    "div",
    { class: "panel" },
    [...misses].map((miss) => element("p", { class: "hint" }, prose(`✕ ${capitalize(miss)}${inContext}.`))),
    contextList(sites, route),
    testList("Run by", [...tests], route),
    mutants.length > 0 && element("h4", {}, count(mutants.length, "mutant")),
    mutants.map((mutant) => mutantDetails(source, mutant, route)),
  );
}
