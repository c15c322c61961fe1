// functions_view.js - the table of functions, which any column can sort.

/** @param {Scene} scene @param {Choose} choose @returns {Column<FunctionTally>[]} */
function functionColumns({ run, sums, time }, choose) {
  /** @type {(title: "self" | "total" | "interp" | "native") => Column<FunctionTally>} */
  const share = (title) => shareColumn(title, (row) => row[title], sums.whole);
  /** @type {(name: "self" | "total") => Column<FunctionTally>} */
  const seconds = (name) => numberColumn(`${name} time`, (row) => row[name], duration);
  /** @type {Column<FunctionTally>} */
  const samples = numberColumn("samples", (row) => row.samples, WITH_COMMAS.format);
  const hasScripts = sums.ranking.some(({ interp, native }) => interp + native > 0);
  return [
    ...[share("self"), seconds("self"), share("total"), seconds("total")],
    ...(hasScripts ? [share("interp"), share("native")] : []),
    ...(time === "cpu" ? [samples] : []),
    nameColumn(run, choose, "calls"),
    moduleColumn(run),
  ];
}

/** @param {Scene} scene @returns {FunctionTally[]} */
function functionRows({ run, sums, found }) {
  const rows = [...sums.ranking];
  if (sums.unseen > 0) rows.push({ ...sums.functions[run.unseen], self: sums.unseen });
  return rows.filter((row) => !found || found.has(row.function));
}

/** @param {Scene} scene @param {Choose} choose */
function functionsView(scene, choose) {
  const { run, sums, choices } = scene;
  const columns = functionColumns(scene, choose);
  const sorted =
    columns.find(({ title }) => title === choices.sort.replace(/^-/, "")) ?? columns[0];
  const isReversed = choices.sort === `-${sorted.title}`;
  const rows = functionRows(scene);
  if (rows.length === 0) return [noFunctions()];
  rows.sort((a, b) => (isReversed ? -1 : 1) * (sorted.compare?.(a, b) ?? 0));

  const { fill } = columns[0];
  columns[0].fill = (row, cell) => {
    if (row.function !== run.unseen || sums.isUnseenInWhole) fill(row, cell);
  };
  const table = tableOf(columns, rows, (row) =>
    run.keys[row.function] === choices.function ? "chosen" : "",
  );
  table.querySelectorAll("th").forEach((head, i) => {
    const { title, className } = columns[i];
    const isSorted = columns[i] === sorted;
    const sorter = button(title, () =>
      choose({ sort: (isSorted && !isReversed ? "-" : "") + title }),
    );
    sorter.dataset.focus = `sort ${title}`;
    head.replaceChildren(sorter);
    const rises = (className === "name" || className === "place") !== isReversed;
    if (isSorted) head.setAttribute("aria-sort", rises ? "ascending" : "descending");
  });
  return [table];
}
