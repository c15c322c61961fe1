// figures.js - a comparison in words and numbers: the heading, the table and the tooltips.

/** As `hotcharge diff` prints it. @param {number} seconds */
function exactSeconds(seconds) {
  return `${seconds.toFixed(3)} s`;
}

/** @param {number} number */
function plusFor(number) {
  return number < 0 ? "" : "+";
}

/** The old time, the new, the change and its percentage. @param {BothTimes} times */
function changeFigures(times) {
  const change = times.new - times.old;
  return [
    exactSeconds(times.old),
    exactSeconds(times.new),
    plusFor(change) + exactSeconds(change),
    times.old > 0 ? `${plusFor(change)}${((100 * change) / times.old).toFixed(1)}%` : "",
  ];
}

/** @param {BothTimes} times */
function changeWords(times) {
  const [before, after, change, by] = changeFigures(times);
  return `${before} \u2192 ${after} (${by || change})`;
}

/** @param {DiffRow} row @returns {BothTimes} */
function timesOfRow(row) {
  return { old: row.old_seconds, new: row.new_seconds };
}

/** @param {DiffRow} row */
function verdictOfRow({ significant, unclear, regression, direction }) {
  if (significant) return (regression ? "! " : "") + direction;
  return unclear ? "unclear" : "noise";
}

/** @param {Comparison} comparison @param {CallPath} path @returns {Lines} */
function describePath({ functions }, path) {
  const { name, module, file, row } = functions[path.function];
  const rowWords = row && `${changeWords(timesOfRow(row))}: ${verdictOfRow(row)}`;
  /** @type {(title: string, times: BothTimes, changed: boolean) => string} */
  const line = (title, times, changed) =>
    `${title} ${changeWords(times)}: ${changed ? directionOf(times) : "noise"}`;
  if (!path.parent) return [name, rowWords];
  return [
    name,
    line("total", path.total, path.totalChanged),
    path.self.old + path.self.new > 0 && line("self", path.self, path.selfChanged),
    row && `self, from all callers ${rowWords}`,
    path.total.old === 0 && "Only the new run was sampled here.",
    path.total.new === 0 && "Only the old run was sampled here.",
    file,
    module,
  ];
}

/** @param {DiffData} data */
function showDiffHeading({ result, runs, warnings }) {
  document.title = `${runs[1].command} - hotcharge diff`;
  byId("result").textContent = result;
  runs.forEach(({ command, figures }, side) => {
    const label = element("dt", side ? "new" : "old");
    byId("runs").append(label, element("dd", command), element("dd", figures, "faint"));
  });
  byId("warnings").replaceChildren(...warnings.map((warning) => element("li", warning)));
}

/**
 * @param {Comparison} comparison @param {(index: number) => void} mark
 * @returns {Map<number, HTMLElement>} Each function's line.
 */
function showDiffTable({ data, functions }, mark) {
  const lines = new Map();
  for (const index of data.listed) {
    const { name, module, file, row } = functions[index];
    if (!row) continue;
    const line = element("tr", "", row.significant ? directionOf(timesOfRow(row)) : "");
    const texts = [...changeFigures(timesOfRow(row)), verdictOfRow(row)];
    const label = labelOf(name, 700);
    const nameCell = element("td", "", "name");
    nameCell.append(index ? button(label, () => mark(index)) : label);
    nameCell.title = name;
    line.append(
      ...texts.map((text) => element("td", text)),
      nameCell,
      element("td", module || file, "place"),
    );
    byId("rows").append(line);
    lines.set(index, line);
  }
  return lines;
}
