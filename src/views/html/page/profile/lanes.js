// lanes.js - a track for each process and thread, running and waiting, which chooses it.
//
// Only the lanes in sight have elements, so there may be thousands.

const LANE_PIXELS = 18;
const LANES_IN_SIGHT = 7;

/** The colour of each state of a thread, as cells.js numbers them, and what the key calls it. */
const STATES = [
  { colour: "running", words: "running" },
  { colour: "lock", words: "lock" },
  { colour: "idle", words: "other wait" },
  { colour: "io", words: "disk or network" },
  { colour: "io", words: "disk or network" },
  { colour: "idle", words: "other wait" },
  { colour: "ready", words: "ready to run" },
  { colour: "idle", words: "other wait" },
];

/** @typedef {{lane: Lane, kind: "process" | "thread"}} LaneRow */

class Lanes {
  /** @param {Run} run @param {Choose} choose */
  constructor(run, choose) {
    this.run = run;
    this.choose = choose;
    /** @type {LaneRow[]} */
    this.rows = [];
    /** @type {Latest<LaneRow[]>} */
    this.listed = new Latest();
    /** @type {Latest<Map<Lane, {colour: string, levels: Float64Array}[]>>} */
    this.layers = new Latest();
    this.search = /** @type {HTMLInputElement} */ (byId("lane-search"));

    byId("lanes").onscroll = () => keepingFocus(() => this.draw());
    addTooltips(byId("lanes"), ({ clientY }) => this.describe(this.laneAt(clientY)));
    this.search.oninput = () => choose({ find: this.search.value }, "typing");
    this.search.addEventListener("keydown", ({ key }) => key === "Enter" && this.chooseFound());
    byId("lane-order").onclick = () =>
      choose({ order: this.scene?.choices.order === "start" ? "" : "start" });
    byId("all-threads").onclick = () => choose({ lanes: "" });
  }

  /** @param {Scene} scene */
  show(scene) {
    const { choices, style, time } = scene;
    const areMany = this.run.laneByKey.size > LANES_IN_SIGHT;
    const isBusiestFirst = areMany && choices.order !== "start";
    this.scene = scene;
    this.rows = this.listed.of([choices.find, isBusiestFirst, style, time], () =>
      this.list(isBusiestFirst ? style.cells.groupsOf(time, null) : []),
    );

    const threads = sumOf(this.run.lanes.map((lane) => lane.threads.length));
    this.search.hidden = !areMany && !choices.find;
    byId("lane-order").hidden = byId("lane-count").hidden = !areMany;
    if (this.search.value !== choices.find) this.search.value = choices.find;
    byId("lane-order").setAttribute("aria-pressed", String(isBusiestFirst));
    byId("lane-count").textContent =
      `${counted(threads, "thread")} in ${counted(this.run.lanes.length, "process", "processes")}`;
    byId("all-threads").hidden = !scene.threads;
    byId("lane-rows").style.height = `${this.rows.length * LANE_PIXELS}px`;
    this.showKey(style.cells);
    this.draw();
  }

  /** @param {Cells} cells */
  showKey({ groups }) {
    const states = new Set();
    for (const { state } of groups) states.add(state);
    const words = new Map(STATES.filter((_, i) => states.has(i)).map((s) => [s.colour, s.words]));
    const entries = Array.from(words, ([colour, text]) => {
      const entry = element("span", text);
      entry.prepend(swatch(colour));
      return entry;
    });
    byId("lane-key").replaceChildren(...(entries.length > 1 ? entries : []));
  }

  /** @param {Lane} lane */
  isFound({ title }) {
    return title.toLowerCase().includes(this.scene?.choices.find.trim().toLowerCase() ?? "");
  }

  /** @param {Group[]} groups The time by which lanes are ranked. @returns {LaneRow[]} */
  list(groups) {
    /** @type {number[]} */
    const seconds = [];
    for (const group of groups)
      seconds[group.thread] = (seconds[group.thread] ?? 0) + group.seconds;
    const inOrder = (/** @type {Lane[]} */ lanes) =>
      lanes
        .map((lane) => ({ lane, busy: sumOf(lane.threads.map((thread) => seconds[thread] ?? 0)) }))
        .sort((a, b) => b.busy - a.busy)
        .map(({ lane }) => lane);

    /** @type {LaneRow[]} */
    const rows = [];
    for (const process of inOrder(this.run.lanes)) {
      const isFound = this.isFound(process);
      const threads = process.children.filter((thread) => isFound || this.isFound(thread));
      if (isFound || threads.length > 0) rows.push({ lane: process, kind: "process" });
      for (const lane of inOrder(threads)) rows.push({ lane, kind: "thread" });
    }
    return rows;
  }

  chooseFound() {
    const found = this.run.lanes.flatMap((process) =>
      this.isFound(process) ? process : process.children.filter((thread) => this.isFound(thread)),
    );
    this.choose({ lanes: this.search.value.trim() && found.map(({ key }) => key).join(".") });
  }

  /** Chooses one lane alone, or with a modifier key adds it. @param {Lane} lane @param {MouseEvent} event */
  toggle(lane, { ctrlKey, metaKey, shiftKey }) {
    const chosen = this.scene?.lanes ?? [];
    const others = chosen.filter((other) => other !== lane);
    const isChosen = others.length < chosen.length;
    const alone = isChosen && others.length === 0 ? [] : [lane];
    const toggled = isChosen ? others : [...others, lane];
    const lanes = ctrlKey || metaKey || shiftKey ? toggled : alone;
    this.choose({ lanes: lanes.map(({ key }) => key).join(".") });
  }

  /** @param {number} y A place in the window. @returns {Lane | undefined} */
  laneAt(y) {
    const { top } = byId("lane-rows").getBoundingClientRect();
    return this.rows[Math.floor((y - top) / LANE_PIXELS)]?.lane;
  }

  /** @param {Cells} cells @param {Lane} lane */
  groupsOf({ groupsOfThread }, lane) {
    return lane.threads.flatMap((thread) => groupsOfThread[thread] ?? []);
  }

  /** @param {Cells} cells @param {Lane} lane */
  layersOf(cells, lane) {
    const known = this.layers.of([cells, this.rows], () => new Map());
    let layers = known.get(lane);
    if (!layers) {
      layers = STATES.map(({ colour }) => ({
        colour,
        levels: new Float64Array(this.run.whole.last + 1),
      }));
      for (const group of this.groupsOf(cells, lane)) {
        cells.spread(layers[group.state].levels, group, group.seconds);
      }
      if (lane.children.length > 0) known.set(lane, layers); // the others are quick to make again
    }
    return layers;
  }

  draw() {
    if (!this.scene) return;
    const { lanes, threads, style } = this.scene;
    const first = Math.max(Math.floor(byId("lanes").scrollTop / LANE_PIXELS) - 2, 0);
    const rowWidth = `${byId("timeline").clientWidth}px`;
    const size = { clientWidth: byId("activity").clientWidth, clientHeight: LANE_PIXELS - 2 };
    const rows = this.rows.slice(first, first + LANES_IN_SIGHT + 5).map(({ lane, kind }, i) => {
      const place = { top: `${(first + i) * LANE_PIXELS}px`, width: rowWidth };
      const row = element("div", "", `row lane ${kind}`, place);
      const label = button(lane.label, (event) => this.toggle(lane, event));
      const canvas = element("canvas");
      const layers = this.layersOf(style.cells, lane);
      const peak = lane.children.length > 0 ? Math.max(peakOf(this.run, layers), 1) : 1;
      new Plot(this.run, canvas, size).stack(layers, peak);
      label.dataset.focus = `lane ${lane.key}`;
      label.setAttribute("aria-pressed", String(lanes.includes(lane)));
      if (threads && !lane.threads.some((thread) => threads.has(thread)))
        row.classList.add("left-out");
      row.append(label, canvas);
      return row;
    });
    byId("lane-rows").replaceChildren(...rows);
  }

  /** @param {Lane | undefined} lane @returns {Lines} */
  describe(lane) {
    if (!lane || !this.scene) return [];
    const { style, range } = this.scene;
    const seconds = STATES.map(() => 0);
    for (const group of this.groupsOf(style.cells, lane)) {
      seconds[group.state] += group.seconds * style.cells.partIn(group, range ?? this.run.whole);
    }
    const words = ["running", ...this.run.data.waitKinds.map((kind) => `waiting (${kind})`)];
    return [
      lane.title,
      ...seconds.map((time, state) => time > 0 && `${duration(time)} ${words[state]}`),
    ];
  }
}
