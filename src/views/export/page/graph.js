// graph.js - draws the flame graph, with callers above their callees.
//
// Only the rows near the window get elements, and neighbours too thin to see share one grey box,
// so the cost of the page follows the size of the window and not that of the profile.

const ROW_PIXELS = 20;
const SPARE_ROWS = 20;
const THINNEST_PIXELS = 2;
const THINNEST_LABEL_PIXELS = 28;
const LETTER_PIXELS = 7;
// The first hue of each kind, and how many it has.
const HUES = { native: [4, 34], jit: [95, 50], interp: [190, 35], program: [260, 30] };
const KIND_NOTES = {
  jit: "compiled at run time",
  interp: "interpreted",
  program: "A program. Its self time was counted by the kernel, but is in no sample.",
  cut: "These stacks were too deep, or could not be unwound to their start.",
};

function hueOf({ name, kind }) {
  const [first, count] = HUES[kind] ?? HUES.native;
  let hash = 0;
  for (const letter of name.slice(0, 200)) hash = ((hash + letter.codePointAt(0)) * 7919) % 65521;
  return first + (hash % count);
}

// A name that is too long gives up its arguments, the trait in Rust's "<Type as Trait>::method",
// and then its outer scopes.
function labelOf(name, pixels) {
  if (pixels < THINNEST_LABEL_PIXELS) return "";
  const fits = (text) => text.length * LETTER_PIXELS <= pixels;
  let label = name.slice(0, 2000);
  for (let previous; !fits(label) && label !== previous; ) {
    previous = label;
    label = label.replace(/([\w>])(<[^<>]*>( (?=>))?|\([^()]*\)( const)?)/g, "$1");
  }
  if (!fits(label)) label = label.replace(/^<(.*?)( as .*)?>::/, "$1::");
  const scopes = label.split("::");
  while (scopes.length > 1 && !fits(scopes.join("::"))) scopes.shift();
  return scopes.join("::") || label;
}

class Graph {
  constructor(model, zoomTo) {
    this.model = model;
    this.zoomTo = zoomTo;
    this.area = byId("graph");
    addTooltips(this.area);
    addEventListener("resize", () => this.show(this.view));
    addEventListener("scroll", () => {
      if (Math.abs(this.topRow() - this.drawnTopRow) > SPARE_ROWS / 2) this.draw();
    });
  }

  // The view has the `sums` to draw, the stack to `zoom` to, and what was `found` by the search.
  show(view) {
    this.view = view;
    this.boxes = this.layOut(this.area.clientWidth);
    const deepest = this.boxes.reduce((row, box) => Math.max(row, box.row), 1);
    this.area.style.height = `${(deepest + 1) * ROW_PIXELS}px`;
    this.draw();
  }

  layOut(width) {
    const { sums, zoom } = this.view;
    const scale = width / (sums.total[0] > 0 ? sums.total[zoom] : 1);
    const boxes = this.model
      .path(zoom)
      .map((stack, row) => ({ stack, row, left: 0, width, isCaller: stack !== zoom }));
    // The loop goes on to the boxes that it adds.
    for (const box of boxes) {
      if (box.stack !== undefined && !box.isCaller) this.addCallees(box, scale, boxes);
    }
    if (zoom === 0 && sums.unseen > 0) {
      const unseen = sums.unseen * scale;
      boxes.push({ isUnseen: true, row: 1, left: width - unseen, width: unseen });
    }
    return boxes;
  }

  addCallees(caller, scale, boxes) {
    const row = caller.row + 1;
    const crowd = { crowd: [], row, width: 0 };
    let left = caller.left;
    for (const stack of this.model.children.get(caller.stack) ?? []) {
      const width = this.view.sums.total[stack] * scale;
      if (width >= THINNEST_PIXELS) {
        boxes.push({ stack, row, left, width });
        left += width;
      } else if (width > 0) {
        crowd.crowd.push(stack);
        crowd.width += width;
      }
    }
    if (crowd.width >= THINNEST_PIXELS / 2) boxes.push({ ...crowd, left });
  }

  topRow() {
    return -this.area.getBoundingClientRect().top / ROW_PIXELS;
  }

  draw() {
    this.drawnTopRow = this.topRow();
    const first = this.drawnTopRow - SPARE_ROWS;
    const last = this.drawnTopRow + innerHeight / ROW_PIXELS + SPARE_ROWS;
    const frames = new DocumentFragment();
    for (const box of this.boxes) {
      if (box.row < first || box.row > last) continue;
      const frame = box.isUnseen ? this.unseen(box) : box.crowd ? this.crowd(box) : this.frame(box);
      frame.style.inset = `${box.row * ROW_PIXELS}px auto auto ${box.left}px`;
      frame.style.width = `${box.width}px`;
      frames.append(frame);
    }
    this.area.replaceChildren(frames);
  }

  frame({ stack, width, isCaller }) {
    const { sums, found } = this.view;
    const code = this.model.functionOf(stack);
    const frame = element("div", labelOf(code.name, width), `frame ${code.kind}`);
    frame.classList.toggle("caller", Boolean(isCaller));
    frame.classList.toggle("match", found.functions.has(code));
    frame.style.setProperty("--hue", hueOf(code));
    frame.onclick = () => this.zoomTo(stack);
    frame.describe = () => [
      code.name,
      `total ${this.amount(sums.total[stack])}, ${counted(sums.samples[stack], "sample")}`,
      `self ${this.amount(sums.self[stack])}`,
      code.file && (code.line ? `${code.file}:${code.line}` : code.file),
      code.module,
      KIND_NOTES[code.kind],
    ];
    return frame;
  }

  crowd({ crowd, width }) {
    const { sums, found } = this.view;
    const title = counted(crowd.length, "small function");
    const frame = element("div", labelOf(title, width), "frame crowd");
    const largest = crowd.reduce((a, b) => (sums.total[b] > sums.total[a] ? b : a));
    const match = crowd.find((stack) => found.time[stack] > 0);
    const target = match ?? largest;
    frame.classList.toggle("match", match !== undefined);
    frame.onclick = () => this.zoomTo(target);
    frame.describe = () => [
      title,
      `total ${this.amount(crowd.reduce((time, stack) => time + sums.total[stack], 0))}`,
      `Click for ${this.model.functionOf(target).name}, or search for another.`,
    ];
    return frame;
  }

  unseen({ width }) {
    const frame = element("div", labelOf("(unseen)", width), "frame unseen");
    frame.describe = () => [
      "(unseen)",
      this.amount(this.view.sums.unseen),
      "CPU time that the kernel counted, but no sample saw.",
    ];
    return frame;
  }

  amount(seconds) {
    return `${percent(seconds, this.view.sums.total[0])}, ${duration(seconds)}`;
  }
}
