// graph.js - lays out and draws a flame graph of any tree, with its root at the top.
//
// Only the rows near the window get elements, and neighbours too thin to see share one grey box,
// so the cost of the page follows the size of the window and not that of the profile.

/**
 * @template T
 * @typedef {object} Painter What the boxes of a graph mean.
 * @property {(node: T) => string} nameOf
 * @property {(node: T) => number} widthOf In any unit. Children take no more than their parent.
 * @property {(node: T) => T[]} childrenOf From left to right.
 * @property {(node: T, box: HTMLElement) => void} paint Gives it a colour, or a class.
 * @property {(node: T) => Lines} describe
 * @property {(width: number) => string} amount Words for a width.
 * @property {Marks<T>} [marks] While there is a search.
 */

/**
 * @template T
 * @typedef {object} Marks
 * @property {(node: T) => boolean} isMatch
 * @property {(node: T) => boolean} holdsMatch Whether it, or anything under it, is one.
 * @property {(label: string) => boolean} matchesLabel For a box of several nodes.
 */

/**
 * @template T
 * @typedef {object} Box
 * @property {T} node For a crowd, the one that a click zooms to.
 * @property {Box<T> | null} parent
 * @property {number} row
 * @property {number} left
 * @property {number} width
 * @property {boolean} isMatch
 * @property {T[]} [crowd] Neighbours that are each too thin to draw.
 */

const ROW_PIXELS = 20;
const SPARE_ROWS = 10;
const THINNEST_PIXELS = 3;

/** @template T */
class Graph {
  /**
   * @param {HTMLElement} area
   * @param {(path: T[]) => void} zoomTo Is to show() that path.
   */
  constructor(area, zoomTo) {
    this.area = area;
    this.zoomTo = zoomTo;
    this.signpost = element("div", "", "signpost");
    this.frames = element("div");
    /** @type {T[]} */
    this.path = [];
    /** @type {Box<T>[]} By row, and then from left to right. */
    this.boxes = [];
    /** @type {WeakMap<EventTarget, Box<T>>} */
    this.boxOf = new WeakMap();
    this.cursor = 0; // the box that the keyboard is on
    this.drawnTopRow = 0;

    area.classList.add("graph");
    area.tabIndex = 0;
    area.append(this.signpost, this.frames);
    const boxAt = (/** @type {Event} */ { target }) => target && this.boxOf.get(target);
    addTooltips(area, (event) => this.describe(boxAt(event)));
    area.addEventListener("click", (event) => this.zoom(boxAt(event)));
    area.addEventListener("keydown", (event) => this.press(event));
    addEventListener("resize", () => this.painter && this.show(this.painter, this.path));
    addEventListener("scroll", () => {
      if (Math.abs(this.topRow() - this.drawnTopRow) > SPARE_ROWS / 2) this.draw();
      this.drawSignpost();
    });
  }

  /** @param {Painter<T>} painter @param {T[]} path From the root to the node that fills the width. */
  show(painter, path) {
    this.painter = painter;
    this.path = path;
    this.cursor = path.length - 1;
    this.layOut(painter, this.area.clientWidth);
    this.area.style.height = `${(this.boxes[this.boxes.length - 1].row + 1) * ROW_PIXELS}px`;
    this.area.classList.toggle("searching", this.countMatches() > 0);
    this.draw();
    this.drawSignpost();
  }

  countMatches() {
    return this.boxes.filter(({ isMatch }) => isMatch).length;
  }

  /** @param {Painter<T>} painter @param {number} width */
  layOut(painter, width) {
    const scale = width / (painter.widthOf(this.path[this.cursor]) || 1);
    this.boxes = [];
    this.path.forEach((node, row) => {
      const isMatch = painter.marks?.isMatch(node) ?? false;
      this.boxes.push({ node, parent: this.boxes[row - 1] ?? null, row, left: 0, width, isMatch });
    });
    // The loop goes on to the boxes that it adds.
    for (let i = this.cursor; i < this.boxes.length; i++) {
      if (!this.boxes[i].crowd) this.addChildren(painter, this.boxes[i], scale);
    }
  }

  /** @param {Painter<T>} painter @param {Box<T>} parent @param {number} scale */
  addChildren({ childrenOf, widthOf, marks }, parent, scale) {
    const row = parent.row + 1;
    const crowd = [];
    let left = parent.left;
    for (const node of childrenOf(parent.node)) {
      const width = widthOf(node) * scale;
      if (width >= THINNEST_PIXELS) {
        this.boxes.push({ node, parent, row, left, width, isMatch: marks?.isMatch(node) ?? false });
        left += width;
      } else if (width > 0) {
        crowd.push(node);
      }
    }
    const width = crowd.reduce((sum, node) => sum + widthOf(node) * scale, 0);
    const matches = marks ? crowd.filter(marks.holdsMatch) : [];
    if (width < 1 && matches.length === 0) return;
    const node = (matches.length ? matches : crowd).reduce((a, b) =>
      widthOf(b) > widthOf(a) ? b : a,
    );
    const isMatch =
      matches.length > 0 || (marks?.matchesLabel(labelOf(crowdName(crowd), width)) ?? false);
    this.boxes.push({ node, parent, row, left, width, isMatch, crowd });
  }

  topRow() {
    return -this.area.getBoundingClientRect().top / ROW_PIXELS;
  }

  draw() {
    const { painter } = this;
    this.drawnTopRow = this.topRow();
    const first = this.drawnTopRow - SPARE_ROWS;
    const last = this.drawnTopRow + innerHeight / ROW_PIXELS + SPARE_ROWS;
    const frames = new DocumentFragment();
    for (const box of this.boxes) {
      if (painter && box.row >= first && box.row <= last) frames.append(this.frame(painter, box));
    }
    this.frames.replaceChildren(frames);
  }

  /** @param {Painter<T>} painter @param {Box<T>} box */
  frame(painter, box) {
    const name = box.crowd ? crowdName(box.crowd) : painter.nameOf(box.node);
    const frame = element("div", labelOf(name, box.width), box.crowd ? "frame crowd" : "frame");
    frame.style.inset = `${box.row * ROW_PIXELS}px auto auto ${box.left}px`;
    frame.style.width = `${box.width}px`;
    if (!box.crowd) painter.paint(box.node, frame);
    if (box.row < this.path.length - 1) frame.classList.add("caller");
    if (box.isMatch) frame.classList.add("match");
    if (box === this.boxes[this.cursor]) frame.classList.add("cursor");
    this.boxOf.set(frame, box);
    return frame;
  }

  // Marks the foot of the window above each match that is out of sight below it.
  drawSignpost() {
    const MOST_MARKS = 300;
    const fold = this.topRow() + innerHeight / ROW_PIXELS;
    const below = this.boxes.filter(({ isMatch, row }) => isMatch && row + 1 > fold);
    this.signpost.hidden = below.length === 0;
    if (below.length === 0) return;
    const { left, width } = this.area.getBoundingClientRect();
    Object.assign(this.signpost.style, { left: `${left}px`, width: `${width}px` });
    const marks = below
      .slice(0, MOST_MARKS)
      .map(({ left, width }) => element("i", "", "", { left: `${left}px`, width: `${width}px` }));
    const go = button(`\u2193 ${counted(below.length, "match", "matches")} below`, () => {
      scrollBy(0, (below[0].row - this.topRow()) * ROW_PIXELS - innerHeight / 2);
      this.cursor = this.boxes.indexOf(below[0]);
      this.area.focus({ preventScroll: true });
      this.draw();
    });
    this.signpost.replaceChildren(...marks, go);
  }

  /** @param {Box<T> | null | undefined} box @returns {Lines} */
  describe(box) {
    const { painter } = this;
    if (!box || !painter) return [];
    if (!box.crowd) return painter.describe(box.node);
    const total = box.crowd.reduce((sum, node) => sum + painter.widthOf(node), 0);
    return [
      crowdName(box.crowd),
      `total ${painter.amount(total)}`,
      `Click for ${painter.nameOf(box.node)}.`,
    ];
  }

  /** @param {Box<T> | null | undefined} box */
  zoom(box) {
    const path = [];
    for (; box; box = box.parent) path.push(box.node);
    if (path.length > 0) this.zoomTo(path.reverse());
  }

  /** The box that an arrow key leads to. @param {string} key */
  neighbour(key) {
    const box = this.boxes[this.cursor];
    if (key === "ArrowUp") return box.parent ?? box;
    if (key === "ArrowDown") {
      const children = this.boxes.filter(({ parent }) => parent === box);
      return children.sort((a, b) => b.width - a.width)[0] ?? box;
    }
    const next = this.boxes[this.cursor + (key === "ArrowLeft" ? -1 : 1)];
    return next?.row === box.row ? next : box;
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const { key } = event;
    if (event.target !== this.area || event.ctrlKey || event.altKey || event.metaKey) return;
    if (key.startsWith("Arrow")) this.cursor = this.boxes.indexOf(this.neighbour(key));
    else if (["Enter", "+", "="].includes(key)) this.zoom(this.boxes[this.cursor]);
    else if (["Backspace", "-"].includes(key)) this.zoom(this.boxes[this.path.length - 2]);
    else return;
    event.preventDefault();
    this.showCursor();
  }

  // Puts the cursor on the next match after it, if there is any.
  takeKeyboard() {
    const matches = this.boxes.flatMap(({ isMatch }, index) => (isMatch ? index : []));
    this.cursor = matches.find((index) => index > this.cursor) ?? matches[0] ?? this.cursor;
    this.area.focus({ preventScroll: true });
    this.showCursor();
  }

  showCursor() {
    const box = this.boxes[this.cursor];
    const top = () => (box.row - this.topRow()) * ROW_PIXELS;
    if (top() < innerHeight / 5 || top() > innerHeight - 2 * ROW_PIXELS) {
      scrollBy(0, top() - innerHeight / 2);
    }
    this.draw();
    const lines = this.describe(box);
    showTooltip(lines, this.area.getBoundingClientRect().left + box.left, top() + ROW_PIXELS / 2);
  }
}

/** @param {unknown[]} crowd */
function crowdName(crowd) {
  return counted(crowd.length, "small function");
}
