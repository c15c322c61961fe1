// model.js - two runs' call trees as one, from the data that print_html.c gives.

/**
 * @typedef {object} DiffRow A line of `hotcharge diff`, with the keys of its JSON.
 * @property {number} old_seconds
 * @property {number} new_seconds
 * @property {number} change_seconds
 * @property {number | null} change
 * @property {string} direction
 * @property {boolean} significant
 * @property {boolean} unclear
 * @property {boolean} regression
 */

/**
 * @typedef {object} ComparedFunction
 * @property {string} name
 * @property {string} kind
 * @property {string} [module]
 * @property {string} [file]
 * @property {DiffRow} [row] If it has time of its own.
 */

/**
 * @typedef {object} DiffData
 * @property {string} result
 * @property {{command: string, figures: string}[]} runs The old and the new.
 * @property {string[]} warnings
 * @property {ComparedFunction[]} functions The first is the whole program.
 * @property {number[]} listed The functions of the table.
 * @property {[parent: number, code: number, oldNs: number, newNs: number, selfChanged: number,
 *             totalChanged: number][]} paths Each comes after its parent.
 */

/** @typedef {{old: number, new: number}} BothTimes In seconds. */

/**
 * @typedef {object} CallPath
 * @property {number} function
 * @property {CallPath | undefined} parent
 * @property {CallPath[]} children
 * @property {BothTimes} self
 * @property {BothTimes} total
 * @property {boolean} selfChanged Beyond the noise.
 * @property {boolean} totalChanged
 */

/** @param {BothTimes} sum @param {BothTimes} more */
function addTimes(sum, more) {
  sum.old += more.old;
  sum.new += more.new;
}

/** @param {BothTimes} times */
function directionOf(times) {
  return times.new > times.old ? "slower" : "faster";
}

class Comparison {
  /** @param {DiffData} data */
  constructor(data) {
    this.data = data;
    this.functions = data.functions;
    this.keys = keysOfFunctions(data.functions);
    /** @type {CallPath[]} */
    this.paths = [];
    for (const [parent, code, oldNs, newNs, selfChanged, totalChanged] of data.paths) {
      this.paths.push({
        function: code,
        parent: this.paths[parent],
        children: [],
        self: { old: oldNs / 1e9, new: newNs / 1e9 },
        total: { old: 0, new: 0 },
        selfChanged: Boolean(selfChanged),
        totalChanged: Boolean(totalChanged),
      });
    }
    const nameOf = (/** @type {CallPath} */ path) => this.functions[path.function].name;
    for (const path of this.paths.slice().reverse()) {
      addTimes(path.total, path.self);
      path.children.sort((a, b) => compareText(nameOf(a), nameOf(b)));
      if (path.parent) addTimes(path.parent.total, path.total);
      path.parent?.children.push(path);
    }
  }

  /**
   * Each path that leads to one of the functions, with its time in them and their callees.
   * @param {Set<number>} functions
   */
  timesUnder(functions) {
    /** @type {Map<CallPath, BothTimes>} */
    const under = new Map();
    for (const path of this.paths.slice().reverse()) {
      if (path.parent && functions.has(path.function)) under.set(path, path.total);
      const times = under.get(path);
      if (!times || !path.parent) continue;
      const sum = under.get(path.parent) ?? { old: 0, new: 0 };
      addTimes(sum, times);
      under.set(path.parent, sum);
    }
    return under;
  }
}
