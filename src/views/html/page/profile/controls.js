// controls.js - the heading, the switches, the tabs and the search box.

/** @type {Record<string, string>} */
const TIME_TITLES = { cpu: "CPU", wait: "Wait", wall: "Wall" };
/** @type {Record<string, string>} */
const TIME_WORDS = { cpu: "CPU time", wait: "wait time", wall: "wall time" };
/** @type {Record<string, string>} */
const STYLE_TITLES = { script: "Script", mixed: "Mixed", native: "Native" };

class Controls {
  /** @param {Run} run @param {Choose} choose */
  constructor({ data }, choose) {
    this.choose = choose;
    this.search = /** @type {HTMLInputElement} */ (byId("search"));
    this.search.oninput = () =>
      choose({ search: this.search.value, mark: "", function: "" }, "typing");
    document.title = `${data.command} - hotcharge`;
    byId("command").textContent = byId("command").title = data.command;
  }

  /** @param {Scene} scene */
  show(scene) {
    const { run, style, choices, time, stacks, view } = scene;
    const chooseView = (/** @type {string} */ name) => {
      if (name !== view)
        this.choose({
          view: name,
          zoom: name === "inverted" || choices.view === "inverted" ? "" : choices.zoom,
        });
    };
    showSwitch("times", TIME_TITLES, style.data.warnings, time, (name) =>
      this.choose({ time: name }),
    );
    showSwitch("styles", STYLE_TITLES, run.data.styles, stacks, (name) =>
      this.choose({ stacks: name }),
    );
    showSwitch("tabs", VIEW_TITLES, VIEW_TITLES, view, chooseView);
    this.showSummary(scene);
    this.showNotes(style.data.warnings[time]);
    if (this.search.value !== choices.search) this.search.value = choices.search;
    byId("regex").setAttribute("aria-pressed", String(choices.regex === "1"));
    byId("regex").onclick = () => this.choose({ regex: choices.regex === "1" ? "" : "1" });
  }

  /** @param {Scene} scene */
  showSummary({ run, sums, time, range, lanes }) {
    const { runs, wall } = run.data;
    const samples = time === "cpu" ? `, ${counted(sums.samples[0], "sample")}` : "";
    const source =
      runs.length > 1
        ? `${runs.length} runs, together ${duration(wall)}`
        : `a run of ${duration(wall)}`;
    const threads = lanes.length === 1 ? lanes[0].label : counted(lanes.length, "lane");
    const chosen = [range && spanOf(run, range), lanes.length > 0 && threads].filter(Boolean);
    byId("summary").textContent =
      `${duration(sums.whole)} of ${TIME_WORDS[time]}${samples}, from ${source}`;
    byId("selected").textContent = chosen.length
      ? `Percentages are of ${chosen.join(" in ")}`
      : "Drag across the timeline for a range; click a lane for its threads.";
  }

  /** @param {string[]} warnings */
  showNotes(warnings) {
    const [summary, list] = byId("notes").children;
    byId("notes").hidden = warnings.length === 0;
    summary.textContent = `${counted(warnings.length, "note")}: ${warnings[0]}`;
    list.replaceChildren(...warnings.map((warning) => element("li", warning)));
  }

  /** @param {Scene} scene @param {number} markedBoxes */
  showMatched(scene, markedBoxes) {
    byId("matched").textContent = scene.found && matchedWords(scene, scene.found, markedBoxes);
  }
}

/** @param {Scene} scene @param {Found} found @param {number} markedBoxes */
function matchedWords({ run, sums, marked }, found, markedBoxes) {
  const seconds = found.seconds[0] + (sums.isUnseenInWhole ? found.unseen : 0);
  const what = marked === undefined ? "matched" : `in ${labelOf(run.functions[marked].name, 200)}`;
  if (found.matches.status) return found.matches.status;
  if (seconds > 0 || marked !== undefined)
    return `${percent(seconds, sums.whole)} ${what}, ${duration(seconds)}`;
  if (markedBoxes > 0) return `${counted(markedBoxes, "box", "boxes")} matched`;
  return found.matches.functions.size > 0 ? "no match in this selection" : "no match";
}
