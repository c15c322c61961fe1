// flame_view.js - the flame graph and its inverse: their colours, tooltips and zoom.

/** @type {Record<string, [first: number, count: number]>} */
const HUES = { native: [4, 34], jit: [95, 50], interp: [190, 35], program: [315, 20] };

/** @type {Record<string, string>} */
const KIND_NOTES = {
  jit: "compiled at run time",
  interp: "interpreted",
  program: "A program. Its time in no function was counted by the kernel, but is in no sample.",
  cut: "These stacks were too deep, or could not be unwound to their start.",
  wait: "What the thread was waiting for. It counts as its caller's self time.",
  unseen: "CPU time that the kernel counted, but no sample saw.",
};

/** Where a function is. @param {Code} code @returns {Lines} */
function whereIs({ file, line, module }) {
  return [file && (line ? `${file}:${line}` : file), module];
}

/** @param {Scene} scene @returns {Painter<Branch>} */
function painterOf({ run, sums, found }) {
  const codeOf = (/** @type {Branch} */ branch) => run.functions[branch.function];
  return {
    nameOf: (branch) => codeOf(branch).name,
    widthOf: ({ seconds }) => seconds,
    childrenOf: (branch) => branch.children(),
    amount: (seconds) => sums.amount(seconds),
    paint(branch, box) {
      const { name, kind } = codeOf(branch);
      box.classList.add(kind);
      if (!HUES[kind]) return;
      const [first, count] = HUES[kind];
      box.classList.add("hued");
      box.style.setProperty("--hue", String(first + ((hashOf(name.slice(0, 200)) >>> 8) % count)));
    },
    describe(branch) {
      const code = codeOf(branch);
      return [code.name, ...branch.figures(), ...whereIs(code), KIND_NOTES[code.kind]];
    },
    marks: found
      ? {
          isMatch: (branch) => found.has(branch.function),
          holdsMatch: (branch) => branch.holdsMatch(found),
          matchesLabel: (label) => !!found.matches.text && label.includes(found.matches.text),
        }
      : undefined,
  };
}

class FlameView {
  /** @param {Run} run @param {Choose} choose */
  constructor(run, choose) {
    this.run = run;
    this.choose = choose;
    /** @type {Graph<Branch>} */
    this.graph = new Graph(byId("graph"), (path) => this.zoomTo(path));
    /** @type {Latest<Branch>} */
    this.root = new Latest();
    byId("reset").onclick = () => choose({ zoom: "" });
  }

  /** @param {Branch[]} path */
  zoomTo(path) {
    const { keys, functions } = this.run;
    const tip = path[path.length - 1].function;
    const zoom = path.slice(1).map((branch) => keys[branch.function]);
    this.choose({ zoom: zoom.join("."), function: isFunction(functions[tip]) ? keys[tip] : "" });
  }

  /** It goes as far along the chosen zoom as the selection has any time. @param {Scene} scene */
  pathOf({ sums, view, choices }) {
    const path = [this.root.of([sums, view], () => rootBranch(sums, view === "inverted"))];
    for (const key of choices.zoom.split(".")) {
      const children = path[path.length - 1].children();
      const next = children.find((child) => this.run.keys[child.function] === key);
      if (!next) break;
      path.push(next);
    }
    return path;
  }

  /** @param {Scene} scene */
  show(scene) {
    const path = this.pathOf(scene);
    const painter = painterOf(scene);
    const hint =
      scene.view === "inverted"
        ? "Self time, with its callers below."
        : "Callers are above their callees.";
    showTrail(path, painter.nameOf, (shorter) => this.zoomTo(shorter), hint);
    this.graph.show(painter, path);
  }
}
