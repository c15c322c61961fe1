// main.js - ties the parts together. Each makes choices, which go into the URL and come back to
// all of them as a scene.

/** @type {Record<string, ((scene: Scene, choose: Choose) => HTMLElement[]) | undefined>} */
const TABLE_VIEWS = { functions: functionsView, calls: callsView, source: sourceView };

class ProfilePage {
  /** @param {Run} run */
  constructor(run) {
    const redraw = () => keepingFocus(() => this.show());
    this.address = new Address(NO_CHOICES, redraw);
    const { choose } = this.address;
    this.stage = new Stage(run, new Searcher(run.functions, redraw));
    this.controls = new Controls(run, choose);
    this.activity = new Activity(run, choose);
    this.heat = new Heat(run, (index) => this.activity.colourFor(index));
    this.lanes = new Lanes(run, choose);
    this.range = new RangeChooser(run, choose, (event) => this.tapTimeline(event));
    this.flames = new FlameView(run, choose);

    addEventListener("keydown", (event) => this.press(event));
    addEventListener("resize", redraw);
    matchMedia("(prefers-color-scheme: dark)").onchange = redraw;
  }

  show() {
    const scene = this.stage.sceneOf(this.address.choices);
    const tableView = TABLE_VIEWS[scene.view];
    hideTooltip();
    for (const part of [this.controls, this.range, this.activity, this.heat, this.lanes])
      part.show(scene);
    byId("graph").hidden = byId("zoom-bar").hidden = Boolean(tableView);
    byId("panel").replaceChildren(...(tableView?.(scene, this.address.choose) ?? []));
    if (!tableView) this.flames.show(scene);
    this.controls.showMatched(scene, tableView ? 0 : this.flames.graph.countMatches());
  }

  /** @param {PointerEvent} event */
  tapTimeline(event) {
    const lane = this.lanes.laneAt(event.clientY);
    const { top, bottom } = byId("lanes").getBoundingClientRect();
    if (lane && event.clientY >= top && event.clientY < bottom) this.lanes.toggle(lane, event);
    else this.address.choose({ from: "", to: "" });
  }

  // Undoes one thing at a time.
  stepBack() {
    const { choices, choose } = this.address;
    if (choices.zoom && !byId("graph").hidden) choose({ zoom: "" });
    else if (choices.search || choices.mark) choose({ search: "", mark: "" });
    else if (choices.from || choices.to) choose({ from: "", to: "" });
    else choose({ lanes: "" });
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const { key, target } = event;
    const isTyping = target instanceof HTMLInputElement;
    const { search } = this.controls;
    if (event.ctrlKey || event.altKey || event.metaKey) return;
    if (key === "Escape" && target === search && search.value) this.address.choose({ search: "" });
    else if (key === "Escape" && (!isTyping || target === search)) this.stepBack();
    else if (key === "/" && !isTyping) search.select();
    else if (this.entersGraph(event)) this.flames.graph.takeKeyboard();
    else return;
    event.preventDefault();
  }

  /** @param {KeyboardEvent} event */
  entersGraph({ key, target }) {
    if (byId("graph").hidden) return false;
    if (target === this.controls.search) return key === "Enter";
    return key === "g" && !(target instanceof HTMLInputElement);
  }
}

new ProfilePage(new Run(/** @type {ProfileData} */ (pageData()))).show();
