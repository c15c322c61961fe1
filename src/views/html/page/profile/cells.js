// cells.js - the samples and waits of one style of stacks, as cells.h describes them.

/** @typedef {{first: number, last: number}} Slices Both are among them. */

/**
 * @typedef {object} Group
 * @property {number} thread
 * @property {number} state 0 on a CPU, or 1 + the kind of wait.
 * @property {number} first Its slices.
 * @property {number} last
 * @property {number} start Its cells are from `start` up to, but not with, `end`.
 * @property {number} end
 * @property {number} seconds
 */

class Cells {
  /** @param {StyleData} style @param {number[]} edges */
  constructor(style, edges) {
    this.edges = edges;
    this.frame = new Uint32Array(style.cellCount);
    this.samples = new Float64Array(style.cellCount);
    this.seconds = new Float64Array(style.cellCount);
    /** @type {Group[]} */
    this.groups = [];
    /** @type {Group[][]} */
    this.groupsOfThread = [];

    const [threads, states, firsts, furthers, counts] = unpackColumns(style.groups, 5);
    const numbers = new Unpacker(style.cells);
    for (let i = 1, start = 0; i < threads.length; start += counts[i++]) {
      const [thread, state, first, end] = [threads[i], states[i], firsts[i], start + counts[i]];
      const seconds = this.unpack(numbers, start, end, style.period);
      const group = { thread, state, first, last: first + furthers[i], start, end, seconds };
      this.groups.push(group);
      (this.groupsOfThread[thread] ??= []).push(group);
    }
  }

  /**
   * Reads one group's cells, and returns their seconds.
   * @param {Unpacker} numbers @param {number} start @param {number} end @param {number} period
   */
  unpack(numbers, start, end, period) {
    let seconds = 0;
    for (let cell = start, frame = 0; cell < end; cell++) {
      this.frame[cell] = frame += numbers.next();
      const twice = numbers.next();
      this.samples[cell] = Math.floor(twice / 2);
      this.seconds[cell] = (twice % 2 ? numbers.next() : (twice / 2) * period) / 1e9;
      seconds += this.seconds[cell];
    }
    return seconds;
  }

  /** @param {string} time @param {Set<number> | null} threads All, if null. */
  groupsOf(time, threads) {
    return this.groups.filter(
      ({ state, thread }) =>
        (time === "wall" || (time === "wait") === state > 0) && (!threads || threads.has(thread)),
    );
  }

  /** The length of some slices. @param {Slices} slices */
  lengthOf({ first, last }) {
    return this.edges[last + 1] - this.edges[first];
  }

  /** What part of a group is in a range. @param {Group} group @param {Slices} range */
  partIn(group, range) {
    const first = Math.max(group.first, range.first);
    const last = Math.min(group.last, range.last);
    if (first > last) return 0;
    return group.first === group.last ? 1 : this.lengthOf({ first, last }) / this.lengthOf(group);
  }

  /**
   * Adds some of a group's seconds to each of its slices, as a number of threads.
   * @param {Float64Array} levels @param {Group} group @param {number} seconds
   */
  spread(levels, group, seconds) {
    const level = seconds / this.lengthOf(group);
    for (let slice = group.first; level > 0 && slice <= group.last; slice++) levels[slice] += level;
  }
}
