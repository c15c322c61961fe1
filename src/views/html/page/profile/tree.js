// tree.js - the call tree of one style of stacks. frames.h tells frames from stacks.
//
// Node 0 is the root, and a parent comes before its children, so a loop in one direction or the
// other does the work of a recursion that deep stacks would overflow.

class Links {
  /** @param {Uint32Array} parent */
  constructor(parent) {
    this.size = parent.length;
    this.parent = parent;
    this.firstChild = new Uint32Array(this.size);
    this.nextSibling = new Uint32Array(this.size);
    for (let node = this.size - 1; node > 0; node--) {
      this.nextSibling[node] = this.firstChild[parent[node]];
      this.firstChild[parent[node]] = node;
    }
  }

  /** @param {number} node */
  children(node) {
    const children = [];
    for (let child = this.firstChild[node]; child; child = this.nextSibling[child]) {
      children.push(child);
    }
    return children;
  }

  /** Each node's own amount with those of all under it. @param {Float64Array} own */
  totals(own) {
    const totals = own.slice();
    for (let node = this.size - 1; node > 0; node--) totals[this.parent[node]] += totals[node];
    return totals;
  }

  /**
   * Marks the nodes that are under no other of their group. Adding up only those counts a
   * recursion once.
   * @param {Uint32Array} groupOf @param {number} groups
   */
  outermost(groupOf, groups) {
    const isOutermost = new Uint8Array(this.size);
    const depth = new Uint32Array(groups);
    for (let node = this.firstChild[0]; node;) {
      isOutermost[node] = Number(depth[groupOf[node]]++ === 0);
      let next = this.firstChild[node];
      for (; !next && node; node = this.parent[node]) {
        depth[groupOf[node]]--;
        next = this.nextSibling[node];
      }
      node = next;
    }
    return isOutermost;
  }
}

class Tree {
  /** @param {StyleData} style @param {Code[]} functions @param {number} lineCount */
  constructor(style, functions, lineCount) {
    const [stackParent, functionOf] = unpackColumns(style.stacks, 2);
    const [frameParent, stackOf, lineOf, scriptOf, isNative] = unpackColumns(style.frames, 5);
    this.functions = functions;
    this.stacks = new Links(stackParent);
    this.functionOf = functionOf;
    this.isOutermostCall = this.stacks.outermost(functionOf, functions.length);

    this.frames = new Links(frameParent);
    this.stackOf = stackOf;
    this.lineOf = lineOf;
    this.scriptOf = scriptOf;
    this.isNative = isNative;
    this.isOutermostLine = this.frames.outermost(lineOf, lineCount);
    // The frame whose self time a frame's samples are. A wait's kind is only a box on top of it.
    this.ownerOf = frameParent.map((parent, frame) =>
      this.codeOf(stackOf[frame]).kind === "wait" ? parent : frame,
    );
  }

  /** @param {number} stack */
  codeOf(stack) {
    return this.functions[this.functionOf[stack]];
  }

  /** Whether a stack ends in a function, and not in a stand-in. @param {number} stack */
  isCall(stack) {
    return isFunction(this.codeOf(stack));
  }
}

/** @param {Code} code */
function isFunction(code) {
  return code.module !== undefined;
}
