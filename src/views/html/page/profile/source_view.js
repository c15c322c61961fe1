// source_view.js - one function's source with each line's share, beside the hottest lines of all.

const CONTEXT_LINES = 4;

/**
 * The sampled lines of one function and file in order, with the text around them.
 * @param {LineTally[]} sampled @param {FileData} file @param {Code} code
 */
function listingOf(sampled, file, code) {
  const rows = new Map(sampled.map((line) => [line.number, line]));
  const start = (code.file === file.path && code.line) || 0;
  const add = (/** @type {number} */ number) => {
    if (rows.has(number) || !(number in file.text)) return;
    rows.set(number, { ...sampled[0], number, self: 0, total: 0, samples: 0 });
  };
  add(start);
  for (const { number } of sampled.filter((line) => line.number > 0)) {
    const first = Math.max(number - CONTEXT_LINES, number >= start ? start : 0);
    for (let near = first; near <= number + CONTEXT_LINES; near++) {
      add(near);
      if (near >= number && file.text[near]?.startsWith("}")) break; // the function's end
    }
  }
  return [...rows.values()].sort((a, b) => a.number - b.number);
}

/** @param {Scene} scene @param {number} subject @param {LineTally[]} sampled Of one file. */
function fileListing({ run, sums }, subject, sampled) {
  const file = run.data.files[sampled[0].file];
  const rows = listingOf(sampled, file, run.functions[subject]);
  /** @type {Column<LineTally>[]} */
  const columns = [
    shareColumn("self", (row) => row.self, sums.whole),
    shareColumn("total", (row) => row.total, sums.whole),
    {
      title: "line",
      className: "number",
      fill: (row, cell) => cell.append(`${row.number || "?"}`),
    },
    {
      title: "source",
      className: "code",
      fill: (row, cell) => cell.append(file.text[row.number] ?? ""),
    },
  ];
  const table = tableOf(columns, rows, ({ number }, i) =>
    i > 0 && number > rows[i - 1].number + 1 ? "after-gap" : "",
  );
  table.classList.add("listing");
  const heading = [file.path, file.problem].filter(Boolean).join(": ");
  return [element("p", heading, "faint"), table];
}

/** @param {Scene} scene @param {number} subject @param {LineTally[]} lines */
function subjectListings(scene, subject, lines) {
  const own = lines.filter((line) => line.function === subject);
  if (own.length === 0) return [element("p", "It has no time in this selection.", "faint")];
  if (!own.some(({ number }) => number > 0)) {
    const advice = scene.run.functions[subject].module
      ? " Build it with -g, or install its debug symbols, and profile it again."
      : "";
    return [element("p", `The log has no lines for this function.${advice}`, "faint")];
  }
  return [...new Set(own.map(({ file }) => file))].flatMap((file) =>
    fileListing(
      scene,
      subject,
      own.filter((line) => line.file === file),
    ),
  );
}

/** @param {Scene} scene @param {Choose} choose @param {LineTally[]} lines */
function hottestLines({ run, sums, found, subject }, choose, lines) {
  const rows = lines.filter((line) => line.number > 0 && (!found || found.has(line.function)));
  /** @type {Column<LineTally>[]} */
  const columns = [
    shareColumn("self", (row) => row.self, sums.whole),
    shareColumn("total", (row) => row.total, sums.whole),
    placeColumn("line", (row) => shortPlace(run.data.files[row.file].path, row.number)),
    nameColumn(run, choose, "source"),
  ];
  if (rows.length === 0) return [];
  const table = tableOf(columns, rows, (row) => (row.function === subject ? "chosen" : ""));
  return [element("h2", "Hottest lines"), table];
}

/** @param {Scene} scene @param {Choose} choose */
function sourceView(scene, choose) {
  const { run, sums, subject } = scene;
  if (subject === undefined) return [noFunctions()];
  const lines = sums.tallyLines();
  const [listings, hottest] = [element("div"), element("div", "", "hottest")];
  listings.append(
    ...subjectHeading(sums, [run.functions[subject]], sums.functions[subject]),
    ...subjectListings(scene, subject, lines),
  );
  hottest.append(...hottestLines(scene, choose, lines));
  const halves = element("div", "", "halves uneven");
  halves.append(listings, hottest);
  return [halves];
}
