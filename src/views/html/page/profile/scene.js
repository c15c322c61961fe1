// scene.js - what the reader's choices come to in this profile. Every part of the page shows it.

/**
 * @typedef {object} Scene
 * @property {Run} run
 * @property {Choices} choices
 * @property {string} view
 * @property {string} stacks
 * @property {string} time
 * @property {Style} style
 * @property {Slices | null} range Null for the whole run.
 * @property {Lane[]} lanes Those that are chosen.
 * @property {Set<number> | null} threads Theirs, or null for all.
 * @property {Sums} sums
 * @property {Found | null} found
 * @property {number | undefined} marked The function that stands in place of a search.
 * @property {number | undefined} subject The function whose calls and source are shown.
 */

/** @type {Record<string, string>} */
const VIEW_TITLES = {
  graph: "Flame graph",
  inverted: "Inverted",
  functions: "Functions",
  calls: "Calls",
  source: "Source",
};

/**
 * Remembers one answer until any of the values that it depends on changes.
 * @template T
 */
class Latest {
  /** @type {{inputs: unknown[], answer: T} | undefined} */
  known;

  /** @param {unknown[]} inputs @param {() => T} work */
  of(inputs, work) {
    if (!this.known?.inputs.every((input, i) => input === inputs[i])) {
      this.known = { inputs, answer: work() };
    }
    return this.known.answer;
  }
}

class Stage {
  /** @param {Run} run @param {Searcher} searcher */
  constructor(run, searcher) {
    this.run = run;
    this.searcher = searcher;
    /** @type {Latest<Sums>} */
    this.sums = new Latest();
  }

  /** @param {Choices} choices @returns {Scene} */
  sceneOf(choices) {
    const { run } = this;
    const view = keyIn(VIEW_TITLES, choices.view, "graph");
    const stacks = keyIn(run.data.styles, choices.stacks, run.data.stacks);
    const style = run.style(stacks);
    const time = keyIn(style.data.warnings, choices.time, run.data.time);
    const range = this.rangeOf(choices);
    const lanes = [...new Set(choices.lanes.split("."))].flatMap((k) => run.laneByKey.get(k) ?? []);
    const threads = lanes.length ? new Set(lanes.flatMap((lane) => lane.threads)) : null;
    const sums = this.sums.of(
      [style, time, range?.first, range?.last, choices.lanes],
      () => new Sums(run, style, time, range, threads),
    );
    const marked = run.functionByKey.get(choices.mark);
    const matches =
      marked === undefined ? this.searcher.find(choices) : { functions: new Set([marked]) };
    const found = matches && new Found(matches, sums);
    const chosen = run.functionByKey.get(choices.function);
    const subject =
      chosen !== undefined && isFunction(run.functions[chosen])
        ? chosen
        : sums.ranking.find((tally) => !found || found.has(tally.function))?.function;
    return {
      ...{ run, choices, view, stacks, time, style, range, lanes, threads },
      ...{ sums, found, marked, subject },
    };
  }

  /** The slices that the chosen times touch. @param {Choices} choices @returns {Slices | null} */
  rangeOf(choices) {
    const { edges, whole } = this.run;
    const from = Number(choices.from || -Infinity);
    const to = Number(choices.to || Infinity);
    const first = edges.findIndex((edge, i) => i > 0 && edge > from) - 1;
    const last = edges.findLastIndex((edge, i) => i <= whole.last && edge < to);
    const isWhole = first === 0 && last === whole.last;
    return from < to && first >= 0 && first <= last && !isWhole ? { first, last } : null;
  }
}

/** The first of two keys that a record has, or else its first. @param {object} record @param {string[]} keys */
function keyIn(record, ...keys) {
  return keys.find((key) => Object.hasOwn(record, key)) ?? Object.keys(record)[0];
}
