// heat.js - the hottest functions' shares against the watermark, under the triggers and compiles.

const MOST_CURVES = 6;
const EVENT_PIXELS = 9;
const EVENT_WORDS = { trigger: "fired", compile: "was compiled", declined: "was declined" };

/** @typedef {{function: number, shares: number[], peak: number, peakSlice: number, sum: number}} Curve */

class Heat {
  /** @param {Run} run @param {(index: number) => string | undefined} colourFor */
  constructor(run, colourFor) {
    this.run = run;
    this.colourFor = colourFor;
    /** @type {Curve[]} */
    this.curves = [];
    /** @type {RunEvent[]} */
    this.events = [];
    addTooltips(byId("heat"), ({ clientX }) => this.describe(run.sliceAt(timeAt(run, clientX))));
    addTooltips(byId("events"), ({ clientX }) => this.describeEvents(clientX));
  }

  /** @param {Scene} scene */
  show(scene) {
    const { events } = scene.style.data;
    const { curves, watermark } = this.run.data.heat;
    byId("heat-row").hidden = scene.time === "wait" || curves.length + events.length === 0;
    if (events !== this.events) this.showEvents(events);

    const top = 1.1 * Math.max(...watermark, ...curves.map(({ shares }) => Math.max(...shares)));
    const plot = new Plot(this.run, byId("heat"));
    byId("heat-scale").textContent = `0 to ${top.toFixed(2)}`;
    this.curves = this.hottestCurves(scene);
    const colours = this.curves.map(({ function: index }) => {
      if (!scene.found) return this.colourFor(index) ?? "faint";
      return scene.found.has(index) ? "match-ink" : "others";
    });
    for (let i = this.curves.length; i-- > 0;)
      drawCurve(plot, this.curves[i].shares, top, colours[i]);
    plot.pen.setLineDash([4 * devicePixelRatio]);
    drawCurve(plot, watermark, top, "ink", 0.7);
    this.drawLabels(plot, top, colours);
  }

  /** The matches, and then those that are hottest in the range. @param {Scene} scene */
  hottestCurves({ range, found }) {
    const { first, last } = range ?? this.run.whole;
    const isMatch = (/** @type {Curve} */ curve) => Number(found?.has(curve.function) ?? 0);
    return this.run.data.heat.curves
      .map((curve) => {
        const shares = curve.shares.slice(first, last + 1);
        const peak = Math.max(...shares);
        return { ...curve, peak, peakSlice: first + shares.indexOf(peak), sum: sumOf(shares) };
      })
      .filter(({ peak }) => peak > 0)
      .sort((a, b) => isMatch(b) - isMatch(a) || b.sum - a.sum)
      .slice(0, MOST_CURVES);
  }

  /**
   * Names the watermark, and the curves that the legend does not, as far as there is room.
   * @param {Plot} plot @param {number} top @param {string[]} colours
   */
  drawLabels({ pen, width, height, xOfEdge }, top, colours) {
    const size = 10 * devicePixelRatio;
    const watermark = this.run.data.heat.watermark[this.run.whole.last];
    const labels = this.curves
      .filter(({ peak }, i) => colours[i] === "faint" && peak > watermark)
      .map(({ function: index, peak, peakSlice }) => {
        return {
          text: labelOf(this.run.functions[index].name, 200),
          share: peak,
          x: xOfEdge[peakSlice + 1],
        };
      });
    /** @type {{left: number, right: number, y: number}[]} */
    const taken = [];
    pen.font = `${size}px system-ui, sans-serif`;
    pen.setLineDash([]);
    pen.lineWidth = size / 3;
    pen.strokeStyle = colourOf("panel");
    pen.fillStyle = colourOf("ink");
    for (const { text, share, x } of [
      { text: `watermark ${watermark}`, share: watermark, x: width },
      ...labels,
    ]) {
      const right = Math.min(x + pen.measureText(text).width, width - size / 2);
      const left = right - pen.measureText(text).width;
      const y = Math.max(height * (1 - share / top) - size / 3, size);
      if (taken.some((box) => box.left < right && left < box.right && Math.abs(box.y - y) < size))
        continue;
      taken.push({ left, right, y });
      pen.strokeText(text, left, y);
      pen.fillText(text, left, y);
    }
  }

  /** @param {RunEvent[]} events */
  showEvents(events) {
    this.events = events;
    const marks = events.flatMap(({ kind, time }) => {
      const part = across(this.run, time);
      return part < 0 || part > 1
        ? []
        : element("div", "", `event ${kind}`, { left: `${100 * part}%` });
    });
    byId("events").replaceChildren(...marks);
  }

  /** @param {number} slice @returns {Lines} */
  describe(slice) {
    const { data, functions, edges } = this.run;
    const curves = this.curves.filter(({ shares }) => shares[slice] > 0);
    return [
      `Shares at ${moment(edges[slice + 1])}, with the watermark at ${data.heat.watermark[slice]}`,
      ...curves
        .sort((a, b) => b.shares[slice] - a.shares[slice])
        .map(
          (curve) =>
            `${curve.shares[slice].toFixed(2)} ${labelOf(functions[curve.function].name, 480)}`,
        ),
    ];
  }

  /** Marks cover each other, so this tells of all that are near. @param {number} x @returns {Lines} */
  describeEvents(x) {
    const MOST_LINES = 12;
    const [from, to] = [x - EVENT_PIXELS, x + EVENT_PIXELS].map((edge) => timeAt(this.run, edge));
    const near = this.events.filter(({ time }) => time >= from && time <= to);
    const lines = near
      .sort((a, b) => a.time - b.time)
      .slice(0, MOST_LINES)
      .map(({ time, kind, function: index, detail }) => {
        const name = labelOf(this.run.functions[index].name, 400);
        return `${moment(time)}: ${name} ${EVENT_WORDS[kind]}${detail && ` (${detail})`}`;
      });
    return [...lines, near.length > MOST_LINES && `and ${near.length - MOST_LINES} more`];
  }
}

/** @param {Plot} plot @param {number[]} shares At the slices' ends. @param {number} top @param {string} colour */
function drawCurve({ pen, height, xOfEdge }, shares, top, colour, thickness = 1.5) {
  pen.strokeStyle = colourOf(colour);
  pen.lineWidth = thickness * devicePixelRatio;
  pen.lineJoin = "round";
  pen.beginPath();
  [shares[0], ...shares].forEach((share, edge) =>
    pen.lineTo(xOfEdge[edge], height * (1 - share / top)),
  );
  pen.stroke();
}
