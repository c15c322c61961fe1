// calls.js - one function's callers or callees, summed over all its call sites.
//
// The rows add up to the function's total. In recursion, a sample goes to the caller of its
// outermost frame, or the callee of its innermost, as in `hotcharge report --callers`. As there,
// functions that share a name, such as overloads, are taken as one.

/**
 * @typedef {object} Call
 * @property {number} function 0 for the time with no caller, or in no callee.
 * @property {number} total
 * @property {number} recursive Further time under this call, which another row has counted.
 */

/** A function, and the others of its name that have any time. @param {Sums} sums @param {number} index */
function namesakesOf({ run, ranking }, index) {
  const nameOf = (/** @type {number} */ i) => run.functions[i].plainName ?? run.functions[i].name;
  const all = ranking.map((tally) => tally.function);
  return new Set([index, ...all.filter((other) => nameOf(other) === nameOf(index))]);
}

/**
 * @param {Sums} sums @param {Set<number>} subjects @param {"callers" | "callees"} direction
 * @returns {Call[]}
 */
function callsOf({ tree, self, total }, subjects, direction) {
  const { stacks, functionOf, functions } = tree;
  const NO_ROW = -1;
  const callOf = new Uint32Array(stacks.size); // the far end of the call that made a stack, or 0
  const rowOf = new Int32Array(stacks.size).fill(NO_ROW); // which takes a stack's self time

  for (let stack = 1; stack < stacks.size; stack++) {
    const parent = stacks.parent[stack];
    const isSubject = subjects.has(functionOf[stack]);
    if (direction === "callers") {
      if (isSubject && tree.isCall(parent)) callOf[stack] = functionOf[parent];
      rowOf[stack] = isSubject && rowOf[parent] === NO_ROW ? callOf[stack] : rowOf[parent];
    } else {
      if (subjects.has(functionOf[parent]) && tree.isCall(stack))
        callOf[stack] = functionOf[stack];
      rowOf[stack] = isSubject ? 0 : callOf[stack] || rowOf[parent];
    }
  }

  const isOutermost = stacks.outermost(callOf, functions.length);
  const own = new Float64Array(functions.length);
  const all = new Float64Array(functions.length);
  for (let stack = 1; stack < stacks.size; stack++) {
    if (rowOf[stack] !== NO_ROW) own[rowOf[stack]] += self[stack];
    if (callOf[stack] && isOutermost[stack]) all[callOf[stack]] += total[stack];
  }
  all[0] = own[0];

  const ROUNDING = 1e-9;
  return Array.from(all, (seconds, index) => {
    const recursive = seconds - own[index];
    return { function: index, total: own[index], recursive: recursive > ROUNDING ? recursive : 0 };
  })
    .filter((call) => call.total > 0 || call.recursive > 0)
    .sort((a, b) => b.total - a.total || b.recursive - a.recursive);
}
