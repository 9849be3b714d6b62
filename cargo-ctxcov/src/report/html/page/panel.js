// The panel that opens under a line of the source view, with the line's contexts, tests and mutants.
"use strict";

/** @type {Record<MutantResult, string>} */
const RESULT_CLASSES = { detected: "covered", undetected: "missed", untried: "untried", unscored: "plain" };

/** Links that filter the view by each test. @type {(title: string, tests: number[], route: Route) => Child} */
function testList(title, tests, route) {
  if (!tests.length) return null;
  const filterLink = (/** @type {number} */ test) => link({ ...route, test: REPORT.tests[test] }, REPORT.tests[test]);
  const heading = element("h2", {}, `${title} ${count(tests.length, "test")}`);
  // Without coverage, a filter would change nothing.
  return [heading, expandableList("ul", "chips", tests, 6, REPORT.criteria.length ? filterLink : testLink)];
}

/** Links that filter the view by each context, with how much of `sites` ran there.
 * @type {(sites: Site[], route: Route) => Child} */
function contextList(sites, route) {
  const contexts = contextsOf(sites);
  if (!contexts.length) return null;
  const names = distinctNames(contexts);
  const contextLink = (/** @type {number} */ context) => {
    const testSets = sites.map((site) => site.contexts[context]).filter((set) => set !== undefined);
    const coverage = combinedCoverage(testSets.map((set) => set !== NO_TESTS));
    const name = names[contexts.indexOf(context)];
    const href = routeUrl({ ...route, context: REPORT.contexts[context].key });
    return element("a", { class: coverage, href }, `${SIGNS[coverage].sign} ${name}`);
  };
  return [element("h2", {}, "Contexts"), expandableList("ul", "chips", contexts, 20, contextLink)];
}

/** One side of a mutant's diff. @type {(text: string, className: string, sign: string) => Child} */
const diffSide = (text, className, sign) =>
  text.trim() && element("pre", { class: className }, text.replace(/^/gm, `${sign} `));

/** A mutant is open at first if the route names it or, where the route names none, if it is undetected.
 * @type {(source: Source, mutant: Mutant, route: Route) => HTMLElement} */
function mutantDetails(source, mutant, route) {
  const { id, status, result, change, diff, reason, advice, contexts, killed_by, reached_by, gaps } = mutant;
  const isOpen = route.mutant ? route.mutant === id : result === "undetected";
  const [before, after] = diff;
  return element(
    "details",
    { class: route.mutant === id ? "mutant chosen" : "mutant", open: isOpen ? "" : null },
    element(
      "summary",
      {},
      mark(RESULT_CLASSES[result], result === "untried" ? "not tried" : status),
      " ",
      prose(change),
    ),
    diffSide(before, "before", "−"),
    diffSide(after, "after", "+"),
    advice && element("p", {}, prose(`${capitalize(advice)}.`)),
    contexts.length > 0 &&
      element(
        "p",
        {},
        contexts.map(([text, isMissed]) => mark(isMissed ? "missed" : "plain", prose(text))),
      ),
    gaps.length > 0 && element("p", { class: "hint" }, prose(`Its function never ran ${gaps.join(", ")}.`)),
    reason && remark(prose(reason)),
    killed_by === NO_TESTS
      ? testList("Reached by", source.sets[reached_by], route)
      : testList("Killed by", source.sets[killed_by], route),
    remark("To try it: ", code(`cargo ctxcov explain ${id} | git apply`)),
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
    mutants.length > 0 && element("h2", {}, count(mutants.length, "mutant")),
    mutants.map((mutant) => mutantDetails(source, mutant, route)),
  );
}
