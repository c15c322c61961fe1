// boxes.js - the trees behind the two flame graphs. Each branch is made when it is drawn.

/**
 * @typedef {object} Branch
 * @property {number} function
 * @property {number} seconds
 * @property {() => Branch[]} children
 * @property {(found: Found) => boolean} holdsMatch
 * @property {() => Lines} figures
 */

/** From the callers down. @param {Sums} sums @param {number} stack @returns {Branch} */
function branchOfStack(sums, stack) {
  const { tree, total, self, samples } = sums;
  const nameOf = (/** @type {number} */ child) => tree.codeOf(child).name;
  return {
    function: tree.functionOf[stack],
    seconds: total[stack],
    children: () =>
      tree.stacks
        .children(stack)
        .filter((child) => total[child] > 0)
        .sort((a, b) => compareText(nameOf(a), nameOf(b)))
        .map((child) => branchOfStack(sums, child)),
    holdsMatch: (found) => found.seconds[stack] > 0,
    figures: () => [
      `total ${sums.amount(total[stack])}` +
        (samples[stack] > 0 ? `, ${counted(samples[stack], "sample")}` : ""),
      tree.isCall(stack) && `self ${sums.amount(self[stack])}`,
    ],
  };
}

/**
 * From the innermost functions up to their callers. A branch follows some stacks outwards: it has
 * come to `places`, and `amounts` are the self times that they began with.
 * @param {Sums} sums @param {number} index @param {number[]} places @param {number[]} amounts
 * @returns {Branch}
 */
function invertedBranch(sums, index, places, amounts) {
  const seconds = sumOf(amounts);
  const { parent } = sums.tree.stacks;
  return {
    function: index,
    seconds,
    children: () =>
      invertedBranches(
        sums,
        places.map((stack) => parent[stack]),
        amounts,
      ),
    holdsMatch: (found) => places.some((stack) => found.passes[stack]),
    figures: () => [`${sums.amount(seconds)} of self time came this way`],
  };
}

/** One for each function, widest first. @param {Sums} sums @param {number[]} places @param {number[]} amounts */
function invertedBranches(sums, places, amounts) {
  /** @type {Map<number, [number[], number[]]>} */
  const parts = new Map();
  places.forEach((stack, i) => {
    if (stack === 0 || amounts[i] === 0) return;
    const index = sums.tree.functionOf[stack];
    const part = parts.get(index) ?? [[], []];
    parts.set(index, part);
    part[0].push(stack);
    part[1].push(amounts[i]);
  });
  return Array.from(parts, ([index, part]) => invertedBranch(sums, index, ...part)).sort(
    (a, b) => b.seconds - a.seconds,
  );
}

/** @param {Sums} sums @param {number} seconds @returns {Branch} */
function unseenBranch(sums, seconds) {
  return {
    function: sums.run.unseen,
    seconds,
    children: () => [],
    holdsMatch: (found) => found.has(sums.run.unseen),
    figures: () => [
      sums.isUnseenInWhole
        ? sums.amount(seconds)
        : `about ${duration(seconds)} in this range, which the percentages leave out`,
    ],
  };
}

/** @param {Sums} sums @param {boolean} isInverted @returns {Branch} */
function rootBranch(sums, isInverted) {
  const ROUNDING = 1e-6;
  const unseen = isInverted ? sums.unseen : sums.unseenOfNoProgram;
  const children = isInverted
    ? invertedBranches(sums, Array.from(sums.self.keys()), Array.from(sums.self))
    : branchOfStack(sums, 0).children();
  if (unseen > ROUNDING) children.push(unseenBranch(sums, unseen));
  return {
    function: 0,
    seconds: sums.sampled + sums.unseen,
    children: () => children,
    holdsMatch: () => false,
    figures: () => [`total ${sums.amount(sums.whole)}`],
  };
}
