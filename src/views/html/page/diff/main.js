// main.js - a comparison's flame graph, and the controls whose choices go into the URL.

const NO_DIFF_CHOICES = Object.freeze({
  widths: "",
  search: "",
  regex: "",
  mark: "", // the key of the one function that is marked, in place of a search
  zoom: "", // the keys of the functions from the root down, between dots
});

const WIDTH_TITLES = { "": "Both runs", old: "Old", new: "New" };

/**
 * The verdict on its own time colours the part of a box that no callee lies under.
 * @param {CallPath} path @param {HTMLElement} box @param {(times: BothTimes) => number} widthOf
 */
function paintChange(path, box, widthOf) {
  if (!path.selfChanged && !path.totalChanged) return;
  if (path.totalChanged) box.classList.add(directionOf(path.total));
  if (path.selfChanged) {
    box.classList.add(`${directionOf(path.self)}-itself`);
    box.style.setProperty("--own-part", `${(100 * widthOf(path.self)) / widthOf(path.total)}%`);
  }
  if (path.total.old === 0) box.classList.add("new");
  if (path.total.new === 0) box.classList.add("gone");
}

class DiffPage {
  /** @param {Comparison} comparison */
  constructor(comparison) {
    const redraw = () => keepingFocus(() => this.show());
    this.comparison = comparison;
    this.address = new Address(NO_DIFF_CHOICES, redraw);
    this.searcher = new Searcher(comparison.functions, redraw);
    /** @type {Graph<CallPath>} */
    this.graph = new Graph(byId("graph"), (path) => this.zoomTo(path));
    this.search = /** @type {HTMLInputElement} */ (byId("search"));
    this.lines = showDiffTable(comparison, (index) => this.toggleMark(comparison.keys[index]));
    showDiffHeading(comparison.data);

    const { choose } = this.address;
    this.search.oninput = () => choose({ search: this.search.value, mark: "" }, "typing");
    byId("regex").onclick = () => choose({ regex: this.address.choices.regex === "1" ? "" : "1" });
    byId("reset").onclick = () => choose({ zoom: "" });
    addEventListener("keydown", (event) => this.press(event));
  }

  /** @param {string} key */
  toggleMark(key) {
    this.address.choose({
      mark: this.address.choices.mark === key ? "" : key,
      search: "",
      zoom: "",
    });
  }

  /** @param {CallPath[]} path */
  zoomTo(path) {
    const keys = path.slice(1).map((step) => this.comparison.keys[step.function]);
    this.address.choose({ zoom: keys.join(".") });
  }

  /** As much of the chosen zoom as has any width. @param {Painter<CallPath>} painter */
  zoomedPath({ widthOf }) {
    const { paths, keys } = this.comparison;
    const path = [paths[0]];
    for (const key of this.address.choices.zoom.split(".")) {
      const next = path[path.length - 1].children.find((child) => keys[child.function] === key);
      if (!next || widthOf(next) === 0) break;
      path.push(next);
    }
    return path;
  }

  /** @returns {Matches | undefined} */
  matches() {
    const { choices } = this.address;
    const marked = this.comparison.keys.indexOf(choices.mark);
    if (marked > 0) return { functions: new Set([marked]) };
    return this.searcher.find(choices) ?? undefined;
  }

  /** @param {string} widths @returns {Painter<CallPath>} */
  painter(widths) {
    const { comparison } = this;
    const widthOf = (/** @type {BothTimes} */ times) =>
      widths === "old" || widths === "new" ? times[widths] : (times.old + times.new) / 2;
    return {
      nameOf: (path) => comparison.functions[path.function].name,
      widthOf: ({ total }) => widthOf(total),
      childrenOf: ({ children }) => children,
      paint: (path, box) => paintChange(path, box, widthOf),
      describe: (path) => describePath(comparison, path),
      amount: (seconds) => duration(seconds) + (widths ? "" : ", on average"),
    };
  }

  show() {
    const { choices, choose } = this.address;
    const widths = Object.hasOwn(WIDTH_TITLES, choices.widths) ? choices.widths : "";
    const painter = this.painter(widths);
    const path = this.zoomedPath(painter);
    const matches = this.matches();
    const under = matches && this.comparison.timesUnder(matches.functions);
    const matched = under?.get(path[0]);

    painter.marks = matches && {
      isMatch: (step) => matches.functions.has(step.function),
      holdsMatch: (step) => !!under?.has(step),
      matchesLabel: (label) => !!matches.text && label.includes(matches.text),
    };
    hideTooltip();
    this.graph.show(painter, path);
    showTrail(
      path,
      painter.nameOf,
      (shorter) => this.zoomTo(shorter),
      "Callers are above their callees.",
    );
    showSwitch("widths", WIDTH_TITLES, WIDTH_TITLES, widths, (name) => choose({ widths: name }));
    if (this.search.value !== choices.search) this.search.value = choices.search;
    byId("regex").setAttribute("aria-pressed", String(choices.regex === "1"));
    const answer = matched ? `total ${changeWords(matched)}` : matches?.status || "no match";
    byId("matched").textContent = matches ? answer : "";
    for (const [index, line] of this.lines)
      line.classList.toggle("match", !!matches?.functions.has(index));
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const { choices, choose } = this.address;
    const { key } = event;
    const isTyping = event.target === this.search;
    if (event.ctrlKey || event.altKey || event.metaKey) return;
    if (key === "Escape" && choices.zoom && !(isTyping && choices.search)) choose({ zoom: "" });
    else if (key === "Escape") choose({ search: "", mark: "" });
    else if (key === "/" && !isTyping) this.search.select();
    else if (key === (isTyping ? "Enter" : "g")) this.graph.takeKeyboard();
    else return;
    event.preventDefault();
  }
}

new DiffPage(new Comparison(/** @type {DiffData} */ (pageData()))).show();
