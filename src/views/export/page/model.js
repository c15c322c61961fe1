// model.js - the profile's call tree, and sums over it. Times are in seconds.
//
// Stack 0 is the empty stack, and a parent comes before its children, so a loop in one direction
// or the other does the work of a recursion that deep stacks would overflow.

class Model {
  constructor(data) {
    this.data = data;
    this.size = data.stacks.length / 2;
    this.children = new Map();
    for (let stack = 1; stack < this.size; stack++) {
      const parent = this.parent(stack);
      if (!this.children.has(parent)) this.children.set(parent, []);
      this.children.get(parent).push(stack);
    }
    const name = (stack) => this.functionOf(stack).name;
    for (const siblings of this.children.values()) {
      siblings.sort((a, b) => (name(a) > name(b)) - (name(a) < name(b)));
    }
  }

  parent(stack) {
    return this.data.stacks[2 * stack];
  }

  functionOf(stack) {
    if (stack === 0) return { name: "all", kind: "all" };
    return this.data.functions[this.data.stacks[2 * stack + 1]];
  }

  // The stacks from the empty one to this one.
  path(stack) {
    const path = [stack];
    while (stack !== 0) path.push((stack = this.parent(stack)));
    return path.reverse();
  }

  // Calls visit(stack, samples, seconds) for all that the slices hold.
  eachCell(slices, visit) {
    for (const { cells } of slices) {
      for (let i = 0; i < cells.length; i += 3) visit(cells[i], cells[i + 1], cells[i + 2] / 1e6);
    }
  }

  // Each stack's figures in a range of slices, or in the whole run if that is null.
  // Unseen time has no place on the timeline, so only the whole run has any.
  sum(range) {
    const { slices } = this.data;
    const [self, total, samples] = [0, 0, 0].map(() => new Float64Array(this.size));
    this.eachCell(range ? slices.slice(range.first, range.last + 1) : slices, (stack, n, time) => {
      self[stack] += time;
      total[stack] += time;
      samples[stack] += n;
    });
    const unsampled = (!range && this.data.unsampled) || [];
    for (let i = 0; i < unsampled.length; i += 2) {
      self[unsampled[i]] += unsampled[i + 1];
      total[unsampled[i]] += unsampled[i + 1];
    }
    for (let stack = this.size - 1; stack > 0; stack--) {
      total[this.parent(stack)] += total[stack];
      samples[this.parent(stack)] += samples[stack];
    }
    const unseen = range ? 0 : this.data.unseen;
    total[0] += unseen;
    return { self, total, samples, unseen };
  }

  // Plain text comes first, since as a regular expression "operator||" matches every name.
  matching(text) {
    const lower = text.toLowerCase();
    const holding = this.data.functions.filter(({ name }) => name.toLowerCase().includes(lower));
    const pattern = holding.length === 0 && patternOf(text);
    return pattern ? this.data.functions.filter(({ name }) => pattern.test(name)) : holding;
  }

  // The matching functions, and for each stack the time under it that passes through one.
  // A recursive function counts once.
  search(text, sums) {
    const functions = new Set(text ? this.matching(text) : []);
    const time = new Float64Array(this.size);
    for (let stack = this.size - 1; stack > 0; stack--) {
      if (functions.has(this.functionOf(stack))) time[stack] = sums.total[stack];
      time[this.parent(stack)] += time[stack];
    }
    return { functions, time };
  }

  // Each function's own time in the slices, hottest first.
  ranking(slices) {
    const times = new Map();
    this.eachCell(slices, (stack, _, time) => {
      const code = this.functionOf(stack);
      times.set(code, (times.get(code) ?? 0) + time);
    });
    return [...times].sort((a, b) => b[1] - a[1]);
  }
}

// Null for text that is no regular expression, such as "operator++(".
function patternOf(text) {
  try {
    return new RegExp(text, "i");
  } catch {
    return null;
  }
}
