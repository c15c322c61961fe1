// sums.js - adds up one selection of time, range and threads, as `hotcharge report` does.

/**
 * @typedef {object} Tally Seconds of a function or a line. A stack counts once in a total.
 * @property {number} function
 * @property {number} self
 * @property {number} total
 * @property {number} samples Behind `self`.
 */

/** @typedef {Tally & {interp: number, native: number}} FunctionTally */
/** @typedef {Tally & {file: number, number: number}} LineTally */

class Sums {
  /**
   * @param {Run} run @param {Style} style @param {string} time
   * @param {Slices | null} range @param {Set<number> | null} threads
   */
  constructor(run, style, time, range, threads) {
    const { tree, cells, data } = style;
    this.run = run;
    this.tree = tree;
    this.groups = cells.groupsOf(time, threads);
    this.frameSeconds = new Float64Array(tree.frames.size);
    this.frameSamples = new Float64Array(tree.frames.size);
    for (const group of this.groups)
      this.add(cells, group, cells.partIn(group, range ?? run.whole));

    // The kernel's count is of whole processes. In a range it is an estimate, and so is left out
    // of what percentages are of.
    const { first, last } = range ?? run.whole;
    const hasUnseen = time !== "wait" && !threads;
    this.sampled = sumOf(this.frameSeconds);
    this.unseen = hasUnseen ? sumOf(data.unseenBySlice.slice(first, last + 1)) : 0;
    this.isUnseenInWhole = !range;
    this.whole = this.sampled + (range ? 0 : this.unseen);

    const tips = this.byStack(this.frameSeconds);
    const ofPrograms = hasUnseen && !range ? data.unseenByProgram : [];
    for (const [frame, seconds] of ofPrograms) tips[tree.stackOf[frame]] += seconds;
    this.unseenOfNoProgram = this.unseen - sumOf(ofPrograms.map(([, seconds]) => seconds));
    this.total = tree.stacks.totals(tips);
    this.samples = tree.stacks.totals(this.byStack(this.frameSamples));
    this.self = this.byStack(this.frameSeconds, tree.ownerOf);
    this.functions = this.tallyFunctions();
    /** The functions that have any time, by falling self time. */
    this.ranking = this.functions
      .filter((tally) => tally.total > 0 && isFunction(run.functions[tally.function]))
      .sort(byFallingTime);
  }

  /** @param {Cells} cells @param {Group} group @param {number} part */
  add({ frame, seconds, samples }, { start, end }, part) {
    for (let cell = start; part > 0 && cell < end; cell++) {
      this.frameSeconds[frame[cell]] += part * seconds[cell];
      this.frameSamples[frame[cell]] += samples[cell];
    }
  }

  /** @param {Float64Array} byFrame @param {Uint32Array} [takerOf] Frames that take others' amounts. */
  byStack(byFrame, takerOf) {
    const { stackOf, stacks } = this.tree;
    const sums = new Float64Array(stacks.size);
    for (let frame = 1; frame < byFrame.length; frame++) {
      sums[stackOf[takerOf ? takerOf[frame] : frame]] += byFrame[frame];
    }
    return sums;
  }

  /** @returns {FunctionTally[]} By function. */
  tallyFunctions() {
    const { functionOf, isOutermostCall, stackOf, scriptOf, isNative } = this.tree;
    const tallies = this.run.functions.map((_, index) => {
      return { function: index, self: 0, total: 0, samples: 0, interp: 0, native: 0 };
    });
    for (let stack = 1; stack < functionOf.length; stack++) {
      tallies[functionOf[stack]].self += this.self[stack];
      if (isOutermostCall[stack]) tallies[functionOf[stack]].total += this.total[stack];
    }
    for (let frame = 1; frame < stackOf.length; frame++) {
      tallies[functionOf[stackOf[frame]]].samples += this.frameSamples[frame];
      if (!scriptOf[frame]) continue;
      tallies[scriptOf[frame]][isNative[frame] ? "native" : "interp"] += this.frameSeconds[frame];
    }
    return tallies;
  }

  /** @returns {LineTally[]} Those that have any time, by falling self time. */
  tallyLines() {
    const { frames, lineOf, ownerOf, isOutermostLine } = this.tree;
    const { functionOfLine, fileOfLine, numberOfLine } = this.run;
    const totals = frames.totals(this.frameSeconds);
    const tallies = Array.from(numberOfLine, (number, line) => {
      const file = fileOfLine[line];
      return { function: functionOfLine[line], file, number, self: 0, total: 0, samples: 0 };
    });
    for (let frame = 1; frame < frames.size; frame++) {
      tallies[lineOf[ownerOf[frame]]].self += this.frameSeconds[frame];
      tallies[lineOf[frame]].samples += this.frameSamples[frame];
      if (isOutermostLine[frame]) tallies[lineOf[frame]].total += totals[frame];
    }
    return tallies.filter(({ total }, line) => line > 0 && total > 0).sort(byFallingTime);
  }

  /** @param {number} seconds */
  amount(seconds) {
    return `${percent(seconds, this.whole)}, ${duration(seconds)}`;
  }
}

/** @param {number[] | Float64Array} numbers */
function sumOf(numbers) {
  let sum = 0;
  for (const number of numbers) sum += number;
  return sum;
}

/** @param {Tally} a @param {Tally} b */
function byFallingTime(a, b) {
  return b.self - a.self || b.total - a.total;
}
