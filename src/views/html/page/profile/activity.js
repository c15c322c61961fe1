// activity.js - how busy the chosen threads were over time, and the legend of its colours.

const HOTTEST = 6; // functions with a colour of their own: --layer-0 and up

/** @type {Record<string, string>} What the height of a column counts. */
const LEVEL_TITLES = { cpu: "CPUs busy", wait: "Waiting", wall: "Threads" };

class Activity {
  /** @param {Run} run @param {Choose} choose */
  constructor(run, choose) {
    this.run = run;
    this.choose = choose;
    /** @type {number[]} The function that has each colour, or 0. */
    this.coloured = new Array(HOTTEST).fill(0);
    /** @type {Latest<{name: string, colour: string, levels: Float64Array}[]>} */
    this.layers = new Latest();
    addTooltips(byId("activity"), ({ clientX }) =>
      this.describe(run.sliceAt(timeAt(run, clientX))),
    );
  }

  /** @param {Scene} scene */
  show(scene) {
    const hottest = scene.sums.ranking.slice(0, HOTTEST).filter(({ self }) => self > 0);
    this.giveColours(hottest.map((tally) => tally.function));
    this.showLegend(scene, hottest);

    const { style, time, choices, found } = scene;
    const inputs = [style, time, choices.lanes, found?.matches, String(this.coloured)];
    const layers = this.layers.of(inputs, () => this.layersOf(scene));
    const peak = Math.max(peakOf(this.run, layers), 0.1);
    byId("activity-title").textContent = LEVEL_TITLES[time];
    byId("activity-scale").textContent = `0 to ${peak.toFixed(1)}`;
    new Plot(this.run, byId("activity")).stack(layers, peak);
  }

  /** A function keeps its colour for as long as it is among the hottest. @param {number[]} hottest */
  giveColours(hottest) {
    const newcomers = hottest.filter((index) => !this.coloured.includes(index));
    this.coloured = this.coloured.map((index) =>
      hottest.includes(index) ? index : (newcomers.shift() ?? 0),
    );
  }

  /** The name of a function's colour, if it has one. @param {number} index */
  colourFor(index) {
    return this.coloured.includes(index) ? `layer-${this.coloured.indexOf(index)}` : undefined;
  }

  /** The last layer is all the others. A search has one layer for its matches. @param {Scene} scene */
  layersOf({ style: { tree, cells }, sums, found }) {
    const { functions, whole } = this.run;
    const isSearching = found !== null && found.matches.functions.size > 0;
    const kinds = isSearching
      ? [{ name: "matched", colour: "match-ink" }]
      : this.coloured.map((index, i) => ({ name: functions[index].name, colour: `layer-${i}` }));
    const layers = [...kinds, { name: "others", colour: "others" }].map((kind) => {
      return { ...kind, levels: new Float64Array(whole.last + 1) };
    });
    const layerOf = tree.ownerOf.map((owner, frame) => {
      if (isSearching) return found.passes[tree.stackOf[frame]] ? 0 : 1;
      const rank = this.coloured.indexOf(tree.functionOf[tree.stackOf[owner]]);
      return rank < 0 ? HOTTEST : rank;
    });
    const seconds = new Float64Array(layers.length);
    for (const group of sums.groups) {
      seconds.fill(0);
      for (let cell = group.start; cell < group.end; cell++) {
        seconds[layerOf[cells.frame[cell]]] += cells.seconds[cell];
      }
      layers.forEach(({ levels }, i) => cells.spread(levels, group, seconds[i]));
    }
    return layers;
  }

  /** @param {number} slice @returns {Lines} */
  describe(slice) {
    const layers = this.layers.known?.answer ?? [];
    const all = sumOf(layers.map(({ levels }) => levels[slice]));
    return [
      `${spanOf(this.run, { first: slice, last: slice })}: ${all.toFixed(1)}`,
      ...layers.map(
        ({ name, levels }) =>
          levels[slice] > 0 && `${percent(levels[slice], all)} ${labelOf(name, 480)}`,
      ),
    ];
  }

  /** @param {Scene} scene @param {Tally[]} hottest */
  showLegend({ sums, marked }, hottest) {
    const entries = hottest.map(({ function: index, self }) => {
      const { name } = this.run.functions[index];
      const key = index === marked ? "" : this.run.keys[index];
      const mark = () => this.choose({ mark: key, function: key, search: "" });
      const entry = button("", mark);
      entry.title = name;
      entry.dataset.focus = `legend ${index}`;
      entry.setAttribute("aria-pressed", String(index === marked));
      entry.append(
        swatch(this.colourFor(index) ?? "others"),
        element("span", labelOf(name, 200), "name"),
      );
      entry.append(element("span", ` ${percent(self, sums.whole)}`, "faint"));
      return entry;
    });
    byId("legend").replaceChildren(...entries);
  }
}
