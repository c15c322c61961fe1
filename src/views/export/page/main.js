// main.js - holds what the reader has chosen, and ties the controls to it.

const TRAIL_STEPS = 3;

const model = new Model(JSON.parse(byId("data").textContent));
const graph = new Graph(model, zoomTo);
const timeline = new Timeline(model, chooseRange, searchFor);
const view = { range: null, sums: model.sum(null), zoom: 0, found: null };

function showHeading() {
  const { command, logs, time, wall, warnings } = model.data;
  const { total, samples } = view.sums;
  document.title = `${command} - hotcharge`;
  byId("command").textContent = byId("command").title = command;
  byId("summary").textContent =
    `${duration(total[0])} of ${time}, ${counted(samples[0], "sample")}, ` +
    `from a run of ${duration(wall)}` +
    (logs > 1 ? ` (${logs} logs, one after another)` : "");
  for (const warning of warnings) byId("warnings").append(element("li", warning));
}

function showTrail() {
  const path = model.path(view.zoom);
  const steps = path.filter((_, i) => i === 0 || i >= path.length - TRAIL_STEPS);
  const buttons = steps.map((stack, i) => {
    const skips = i === 1 && steps.length < path.length;
    const button = element("button", skips ? "\u2026" : labelOf(model.functionOf(stack).name, 240));
    button.onclick = () => zoomTo(stack);
    return button;
  });
  byId("trail").replaceChildren(...(view.zoom ? buttons : ["click a function to zoom"]));
  byId("reset").hidden = view.zoom === 0;
}

function redraw() {
  const text = byId("search").value.trim();
  const { total } = view.sums;
  view.found = model.search(text, view.sums);
  const matched = view.found.time[0];
  const share = `${percent(matched, total[0])} matched, ${duration(matched)}`;
  byId("matched").textContent = text && (matched > 0 ? share : "no match");
  byId("graph").classList.toggle("searching", matched > 0);
  timeline.show(view);
  showTrail();
  graph.show(view);
}

function zoomTo(stack) {
  view.zoom = stack;
  redraw();
  if (stack === 0) scrollTo(0, 0);
}

function chooseRange(range) {
  if (range?.first === view.range?.first && range?.last === view.range?.last) return;
  view.range = range;
  view.sums = model.sum(range);
  while (view.zoom !== 0 && view.sums.total[view.zoom] === 0) view.zoom = model.parent(view.zoom);
  redraw();
}

function searchFor(text) {
  byId("search").value = text;
  redraw();
}

// Escape undoes one thing at a time.
function stepBack() {
  if (view.zoom !== 0) zoomTo(0);
  else if (byId("search").value) searchFor("");
  else chooseRange(null);
}

addEventListener("keydown", (event) => {
  if (event.key === "Escape") stepBack();
  else if (event.key === "/" && event.target !== byId("search")) byId("search").select();
  else return;
  event.preventDefault();
});
byId("search").oninput = redraw;
byId("reset").onclick = () => zoomTo(0);
byId("whole-run").onclick = () => chooseRange(null);
showHeading();
redraw();
