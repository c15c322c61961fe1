// range.js - the timeline's axis, and choosing a range on it by mouse, touch or keyboard.

const MARK_PIXELS = 90;
const LEAST_DRAG_PIXELS = 4;

class RangeChooser {
  /** @param {Run} run @param {Choose} choose @param {(event: PointerEvent) => void} tap */
  constructor(run, choose, tap) {
    this.run = run;
    this.choose = choose;
    this.tap = tap;
    this.range = run.whole;
    this.fields = {
      from: /** @type {HTMLInputElement} */ (byId("from")),
      to: /** @type {HTMLInputElement} */ (byId("to")),
    };
    for (const [name, field] of Object.entries(this.fields)) {
      field.onchange = () => choose({ [name]: secondsIn(field.value) });
    }
    byId("timeline").onpointerdown = (event) => this.drag(event);
    byId("activity").onkeydown = (event) => this.press(event);
    byId("whole-run").onclick = () => choose({ from: "", to: "" });
    this.showRuns();
  }

  /** @param {Scene} scene */
  show({ range }) {
    this.range = range ?? this.run.whole;
    const [from, to] = [this.run.edges[this.range.first], this.run.edges[this.range.last + 1]];
    this.fields.from.value = String(from);
    this.fields.to.value = String(to);
    byId("selection").hidden = byId("whole-run").hidden = !range;
    Object.assign(byId("selection").style, placeOf(this.run, from, to));
    this.showAxis();
  }

  showRuns() {
    const { edges, data } = this.run;
    byId("runs-row").hidden = data.runs.length < 2;
    data.runs.forEach(({ name, start }, i) => {
      const end = data.runs[i + 1]?.start ?? edges[edges.length - 1];
      const label = element("span", name, "", placeOf(this.run, start, end));
      label.title = name;
      byId("runs").append(label);
    });
  }

  showAxis() {
    const { edges } = this.run;
    const [start, end] = [edges[0], edges[edges.length - 1]];
    const least = ((end - start) * MARK_PIXELS) / Math.max(byId("axis").clientWidth, MARK_PIXELS);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
    const first = Math.ceil(start / step) * step;
    const marks = Array.from({ length: Math.floor((end - first) / step + 0.6) }, (_, i) => {
      const time = first + i * step;
      return element("span", `${+time.toPrecision(9)} s`, "", {
        left: `${100 * across(this.run, time)}%`,
      });
    });
    byId("axis").replaceChildren(...marks);
  }

  /** @param {number} first @param {number} last @param {"step" | "typing" | "draft"} kind */
  chooseSlices(first, last, kind) {
    const { edges } = this.run;
    this.choose({ from: String(edges[first]), to: String(edges[last + 1]) }, kind);
  }

  /** The views follow the pointer. @param {PointerEvent} press */
  drag(press) {
    const timeline = byId("timeline");
    const { left, right } = byId("activity").getBoundingClientRect();
    if (press.button !== 0 || press.clientX < left || press.clientX > right) return;
    const sliceAt = (/** @type {number} */ x) => this.run.sliceAt(timeAt(this.run, x));
    let hasMoved = false;

    // A lane's canvas is replaced as the range changes, and would take a finger's events with it.
    timeline.setPointerCapture(press.pointerId);
    timeline.onpointermove = ({ clientX }) => {
      if (!hasMoved && Math.abs(clientX - press.clientX) < LEAST_DRAG_PIXELS) return;
      const [first, last] = [press.clientX, clientX].sort((a, b) => a - b).map(sliceAt);
      hasMoved = true;
      if (first !== this.range.first || last !== this.range.last)
        this.chooseSlices(first, last, "draft");
    };
    timeline.onpointerup = timeline.onpointercancel = ({ type }) => {
      timeline.onpointermove = timeline.onpointerup = timeline.onpointercancel = null;
      if (hasMoved) this.choose({});
      else if (type === "pointerup") this.tap(press);
    };
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const count = this.range.last - this.range.first + 1;
    const all = this.run.whole.last + 1;
    const quarter = Math.ceil(count / 4);
    /** @type {Record<string, [shift: number, count: number] | undefined>} */
    const moves = {
      ArrowLeft: [-quarter, count],
      ArrowRight: [quarter, count],
      "+": [Math.floor(count / 4), Math.ceil(count / 2)],
      "-": [-Math.floor(count / 2), Math.min(2 * count, all)],
    };
    const move = moves[event.key === "=" ? "+" : event.key];
    if (!move || event.ctrlKey || event.altKey || event.metaKey) return;
    const first = Math.max(0, Math.min(this.range.first + move[0], all - move[1]));
    event.preventDefault();
    this.chooseSlices(first, first + move[1] - 1, "typing");
  }
}

/** A time as --from takes it, such as 1.5, 200ms or 2min. Anything else is empty. @param {string} typed */
function secondsIn(typed) {
  const [, number, unit] = /^\s*(\d*[.,]?\d+)\s*(ms|s|min|)\s*$/i.exec(typed) ?? [];
  if (!number) return "";
  const seconds =
    Number(number.replace(",", ".")) * ({ ms: 0.001, min: 60 }[unit.toLowerCase()] ?? 1);
  return String(+seconds.toPrecision(12));
}
