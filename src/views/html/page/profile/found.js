// found.js - where a search's matches are in one selection.

class Found {
  /** @param {Matches} matches @param {Sums} sums */
  constructor(matches, { tree, total, run, unseenOfNoProgram }) {
    const { stacks, functionOf } = tree;
    this.matches = matches;
    /** By stack: whether it passes through a match. The root is in every stack, and never counts. */
    this.passes = new Uint8Array(stacks.size);
    /** By stack: the time under it that is in a match, or under one. */
    this.seconds = new Float64Array(stacks.size);
    for (let stack = 1; stack < stacks.size; stack++) {
      this.passes[stack] = this.passes[stacks.parent[stack]] || Number(this.has(functionOf[stack]));
    }
    for (let stack = stacks.size - 1; stack > 0; stack--) {
      if (this.has(functionOf[stack])) this.seconds[stack] = total[stack];
      this.seconds[stacks.parent[stack]] += this.seconds[stack];
    }
    this.unseen = this.has(run.unseen) ? unseenOfNoProgram : 0;
  }

  /** @param {number} index */
  has(index) {
    return this.matches.functions.has(index);
  }
}
