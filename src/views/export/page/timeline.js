// timeline.js - draws CPU use over time with the triggers, and lets a range of it be chosen.

const HOTTEST = 6; // functions with a colour of their own: --heat-0 and up; the rest share the next
const MARK_PIXELS = 90;
const LEAST_DRAG_PIXELS = 3;

class Timeline {
  // choose() gets a range of slices, {first, last}, or null; find() gets a function's name.
  constructor(model, choose, find) {
    const { slices, triggers, wall } = model.data;
    this.model = model;
    this.slices = slices;
    this.area = byId("timeline");
    this.start = slices.length && model.data.partial ? slices[0].start : 0;
    const end = model.data.partial ? 0 : wall;
    this.length = Math.max(end, slices.at(-1)?.end ?? 0) - this.start || 1;
    this.hottest = model.ranking(slices).slice(0, HOTTEST).map(([code]) => code);
    this.drawColumns();
    this.drawTriggers(triggers.filter(({ time }) => this.holds(time)));
    this.drawLegend(find);
    this.drawAxis();
    addTooltips(this.area);
    addEventListener("resize", () => this.drawAxis());
    this.area.addEventListener("pointerdown", (event) => this.drag(event, choose));
  }

  holds(time) {
    return time >= this.start && time <= this.start + this.length;
  }

  // The style that puts an element over a stretch of time.
  place(start, end) {
    const across = (seconds) => `${(100 * seconds) / this.length}%`;
    const left = across(start - this.start);
    return end === undefined ? { left } : { left, width: across(end - start) };
  }

  // What the height of a column counts.
  get unit() {
    const units = { "wait time": "threads waiting", "wall time": "threads" };
    return units[this.model.data.time] ?? "CPUs busy";
  }

  // How many CPUs each colour kept busy in a slice.
  layersOf(slice) {
    const layers = new Array(HOTTEST + 1).fill(0);
    this.model.eachCell([slice], (stack, _, time) => {
      const rank = this.hottest.indexOf(this.model.functionOf(stack));
      layers[rank < 0 ? HOTTEST : rank] += time / (slice.end - slice.start || this.length);
    });
    return layers;
  }

  drawColumns() {
    const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
    const layers = this.slices.map((slice) => this.layersOf(slice));
    // A short slice, such as the last, has too few samples to set the scale by.
    const lengths = this.slices.map(({ start, end }) => end - start);
    const isLong = (_, i) => lengths[i] >= sum(lengths) / lengths.length / 2;
    const peak = Math.max(0.1, ...layers.filter(isLong).map(sum));
    byId("scale").textContent = `full height: ${peak.toFixed(1)} ${this.unit}`;
    this.slices.forEach((slice, i) => {
      const column = element("div", "", "column", this.place(slice.start, slice.end));
      layers[i].forEach((cpus, rank) => {
        const style = { height: `${(100 * cpus) / peak}%`, background: `var(--heat-${rank})` };
        column.append(element("div", "", "", style));
      });
      column.describe = () => this.describe(slice, sum(layers[i]));
      byId("columns").append(column);
    });
  }

  describe(slice, cpus) {
    const ranking = this.model.ranking([slice]);
    const whole = ranking.reduce((sum, [, time]) => sum + time, 0);
    const line = ([{ name }, time]) => `${percent(time, whole)} ${labelOf(name, 480)}`;
    return [
      `${moment(slice.start)} to ${moment(slice.end)}: ${cpus.toFixed(1)} ${this.unit}`,
      ...ranking.slice(0, HOTTEST).map(line),
    ];
  }

  drawTriggers(triggers) {
    const line = ({ time, function: index }) =>
      `${moment(time)}: ${this.model.data.functions[index].name}`;
    byId("trigger-key").hidden = triggers.length === 0;
    for (const { time } of triggers) {
      const mark = element("div", "", "trigger", this.place(time));
      // Marks cover each other, so each one speaks for its neighbours too.
      mark.describe = () => {
        const reach = (this.length * mark.offsetWidth) / 2 / this.area.clientWidth;
        const near = triggers.filter((other) => Math.abs(other.time - time) <= reach);
        return [`${counted(near.length, "trigger")} fired`, ...near.slice(0, 12).map(line)];
      };
      byId("triggers").append(mark);
    }
  }

  drawLegend(find) {
    const swatch = (rank) => element("i", "", "", { background: `var(--heat-${rank})` });
    byId("legend").hidden = this.hottest.length === 0;
    this.hottest.forEach(({ name }, rank) => {
      const entry = element("button", labelOf(name, 240));
      entry.title = name;
      entry.prepend(swatch(rank));
      entry.onclick = () => find(name);
      byId("legend").append(entry);
    });
    const others = element("span", "others");
    others.prepend(swatch(HOTTEST));
    byId("legend").append(others);
  }

  drawAxis() {
    const least = (this.length * MARK_PIXELS) / Math.max(this.area.clientWidth, MARK_PIXELS);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
    const first = Math.ceil(this.start / step) * step;
    const count = Math.floor((this.start + this.length - first) / step + 0.6);
    const marks = Array.from({ length: count }, (_, i) => first + i * step);
    const label = (time) => element("span", `${+time.toPrecision(9)} s`, "", this.place(time));
    byId("axis").replaceChildren(...marks.map(label));
  }

  // The slices between two places in the window, or null if there is none.
  rangeBetween(x1, x2) {
    const { left, width } = this.area.getBoundingClientRect();
    const timeAt = (x) => this.start + (this.length * (x - left)) / width;
    const [from, to] = [timeAt(Math.min(x1, x2)), timeAt(Math.max(x1, x2))];
    const first = this.slices.findIndex(({ end }) => end > from);
    const last = this.slices.findLastIndex(({ start }) => start < to);
    return first >= 0 && first <= last ? { first, last } : null;
  }

  // The graph follows the pointer. A click goes back to the whole run.
  drag(press, choose) {
    if (press.button !== 0) return;
    const dragging = new AbortController();
    const listen = (type, act) => addEventListener(type, act, { signal: dragging.signal });
    const follow = ({ clientX }) => {
      const isDrag = Math.abs(clientX - press.clientX) >= LEAST_DRAG_PIXELS;
      choose(isDrag ? this.rangeBetween(press.clientX, clientX) : null);
    };
    listen("pointermove", follow);
    listen("pointerup", follow);
    listen("pointerup", () => dragging.abort());
    listen("pointercancel", () => dragging.abort());
  }

  show({ range, sums }) {
    byId("selection").hidden = byId("whole-run").hidden = !range;
    byId("range").textContent = "drag to choose a time range";
    if (!range) return;
    const [start, end] = [this.slices[range.first].start, this.slices[range.last].end];
    Object.assign(byId("selection").style, this.place(start, end));
    byId("range").textContent =
      `${moment(start)} to ${moment(end)}: ${counted(sums.samples[0], "sample")}`;
  }
}
