// run.js - what does not change while the page is open, and the keys by which a link names it.

/**
 * @typedef {object} Lane A process, or one thread of a process that has several.
 * @property {string} key
 * @property {string} label
 * @property {string} title
 * @property {number[]} threads
 * @property {Lane[]} children
 */

/** @typedef {{data: StyleData, tree: Tree, cells: Cells}} Style */

class Run {
  /** @param {ProfileData} data */
  constructor(data) {
    this.data = data;
    this.functions = data.functions;
    this.unseen = data.functions.push({ name: "(unseen)", kind: "unseen" }) - 1;
    this.edges = data.edges;
    /** @type {Slices} */
    this.whole = { first: 0, last: data.edges.length - 2 };
    const [functionOfLine, fileOfLine, numberOfLine] = unpackColumns(data.lines, 3);
    this.functionOfLine = functionOfLine;
    this.fileOfLine = fileOfLine;
    this.numberOfLine = numberOfLine;
    /** @type {Map<string, Style>} */
    this.styles = new Map();

    // A key comes from the name, so a link still works after the run has been repeated.
    this.keys = keysOfFunctions(data.functions);
    this.functionByKey = new Map(this.keys.map((key, index) => [key, index]));
    this.lanes = lanesOf(data.processes);
    this.laneByKey = new Map(
      this.lanes.flatMap((lane) => [lane, ...lane.children]).map((lane) => [lane.key, lane]),
    );
  }

  /** Each is unpacked when it is first shown. @param {string} name */
  style(name) {
    const data = this.data.styles[name];
    const style = this.styles.get(name) ?? {
      data,
      tree: new Tree(data, this.functions, this.numberOfLine.length),
      cells: new Cells(data, this.edges),
    };
    this.styles.set(name, style);
    return style;
  }

  /** The slice that holds a time, or else the nearest. @param {number} time */
  sliceAt(time) {
    const after = this.edges.findIndex((edge) => edge > time);
    return after < 0 ? this.whole.last : Math.max(after - 1, 0);
  }
}

/** @param {ProcessData[]} processes @returns {Lane[]} */
function lanesOf(processes) {
  const keyOf = uniqueKeys();
  return processes.map(({ pid, program, command, threads }) => ({
    key: keyOf(`p${pid}`),
    label: `${program} ${pid}`,
    title: `process ${pid}: ${command}`,
    threads: threads.map(({ index }) => index),
    children: (threads.length > 1 ? threads : []).map(({ index, tid, name }) => ({
      key: keyOf(`t${tid}`),
      label: `${name} ${tid}`,
      title: `thread ${tid}: ${name}`,
      threads: [index],
      children: [],
    })),
  }));
}
