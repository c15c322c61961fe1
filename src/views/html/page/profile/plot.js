// plot.js - what the timeline's tracks share: the place of a time, and drawing on a canvas.

/** How far across a track a time is, from 0 to 1. @param {Run} run @param {number} time */
function across({ edges }, time) {
  return (time - edges[0]) / (edges[edges.length - 1] - edges[0]);
}

/** The time at a place in the window. @param {Run} run @param {number} x */
function timeAt({ edges }, x) {
  const { left, width } = byId("activity").getBoundingClientRect();
  return edges[0] + ((edges[edges.length - 1] - edges[0]) * (x - left)) / width;
}

/** The style that puts an element over a stretch of time. @param {Run} run @param {number} start @param {number} end */
function placeOf(run, start, end) {
  const left = across(run, start);
  return { left: `${100 * left}%`, width: `${100 * (across(run, end) - left)}%` };
}

/** @param {Run} run @param {Slices} slices */
function spanOf({ edges }, { first, last }) {
  return `${moment(edges[first])} to ${moment(edges[last + 1])}`;
}

/** @param {string} colour The name of a variable in the style sheet. */
function swatch(colour) {
  return element("i", "", "", { background: `var(--${colour})` });
}

/** @param {string} name */
function colourOf(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/** An empty canvas, whose units are the screen's own pixels. */
class Plot {
  /**
   * @param {Run} run @param {HTMLElement} area A canvas.
   * @param {{clientWidth: number, clientHeight: number}} size For one that is not in the page yet.
   */
  constructor(run, area, { clientWidth, clientHeight } = area) {
    const canvas = /** @type {HTMLCanvasElement} */ (area);
    this.width = canvas.width = Math.round(clientWidth * devicePixelRatio);
    this.height = canvas.height = Math.round(clientHeight * devicePixelRatio);
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.xOfEdge = run.edges.map((edge) => Math.round(this.width * across(run, edge)));
  }

  /**
   * Draws each layer on top of the one before.
   * @param {{colour: string, levels: Float64Array}[]} layers @param {number} peak
   */
  stack(layers, peak) {
    const { pen, xOfEdge, height } = this;
    const below = new Float64Array(xOfEdge.length);
    for (const { colour, levels } of layers) {
      pen.fillStyle = colourOf(colour);
      levels.forEach((level, slice) => {
        if (level === 0) return;
        const pixels = (height * level) / peak;
        const width = Math.max(xOfEdge[slice + 1] - xOfEdge[slice], 1);
        pen.fillRect(xOfEdge[slice], height - (below[slice] += pixels), width, pixels);
      });
    }
  }
}

/**
 * The greatest sum of some layers. A short slice, such as the last, has too few samples to count.
 * @param {Run} run @param {{levels: Float64Array}[]} layers
 */
function peakOf({ edges }, layers) {
  const usualLength = (edges[edges.length - 1] - edges[0]) / (edges.length - 1);
  let peak = 0;
  for (let slice = 0; slice + 1 < edges.length; slice++) {
    if (edges[slice + 1] - edges[slice] < usualLength / 2) continue;
    peak = Math.max(peak, sumOf(layers.map(({ levels }) => levels[slice])));
  }
  return peak;
}
