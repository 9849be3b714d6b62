// What `report/html` writes into data.js and source/N.js. Things name each other by their indices.

declare const REPORT: Report;

type Figure = { covered: number; total: number };
type Standing = "covered" | "partly" | "missed" | "overridden" | "skipped";
type Child = Node | string | null | undefined | false | Child[];
type Route = Record<string, string | number | null | undefined>;

interface Report {
  title: string;
  summary: string;
  cautions: string[];
  criteria: (Figure & { name: string; group: string | null; is_count: boolean })[];
  absent: [kind: string, advice: string][];
  gates: { passed: boolean; message: string }[];
  leads: { heading: string; grid: number | null; count: number; gaps: Gap[] }[];
  grids: Grid[];
  explorations: [sentence: string, inputs: string[]][];
  files: SourceFile[];
  contexts: { key: string; kind: string; name: string; phrase: string }[];
  tests: string[];
  notes: Note[];
  mutation: Mutation | null;
  analysis: Analysis | null;
}

interface Gap { file: number; line: number; context: number | null; sentence: string; code: string }
interface Note { file: string; line: number; partly: boolean; reason: string }
interface SourceFile { path: string; package: string; figures: Record<string, Figure> }

interface Grid {
  name: string;
  kind: string;
  contexts: number[];
  rows: { name: string; file: number; line: number; cells: (Standing | null)[] }[];
}

interface Mutation {
  score: string;
  figure: Figure;
  /** Whether it is a sample or a shard. */
  is_part: boolean;
  statuses: string;
  operators: [name: string, detected: Figure][];
  undetected: { id: string; file: number; line: number; change: string; status: string; gaps: string[] }[];
}

interface Comparison {
  score: number;
  score_range: [number, number];
  random_score: number;
  stacked_score: number | null;
}

interface Analysis {
  basis: string;
  gate: string[];
  criteria: {
    name: string;
    verdict: string;
    gain: string;
    adequate: Comparison;
    suites: [size: number, coverage: number, score: number][];
    correlation: { size: number | null; raw: number | null; normalized: number | null }[];
  }[];
}

interface Source {
  /** For each line, each token's class and text. */
  lines: [kind: string, text: string][][];
  sites: Site[];
  /** Lists of tests. The first is empty. */
  sets: number[][];
  mutants: Mutant[];
}

interface Site {
  line: number;
  column: number;
  /** A word for an outcome. A function or statement has none. */
  outcome: string | null;
  /** Whether the outcome is only marked where it is missed. */
  minor: boolean;
  miss: string;
  tests: number;
  /** The set of tests in each context that applies. */
  contexts: Record<number, number>;
  /** The contexts in which it is a gap that no other implies. */
  gaps: number[];
}

interface Mutant {
  id: string;
  line: number;
  status: string;
  undetected: boolean;
  change: string;
  diff: [before: string, after: string];
  reason: string | null;
  killed_by: number;
  reached_by: number;
  gaps: string[];
}
