// calls_view.js - one function's callers beside its callees.

/** @param {Scene} scene @param {Choose} choose @param {number} subject @param {"callers" | "callees"} direction */
function callTable({ run, sums, found }, choose, subject, direction) {
  const calls = callsOf(sums, subject, direction);
  /** @type {Column<Call>[]} */
  const columns = [
    shareColumn("total", (call) => call.total, sums.whole),
    numberColumn("time", (call) => call.total, duration),
    shareColumn("of it", (call) => call.total, sums.functions[subject].total),
  ];
  if (calls.some((call) => call.recursive > 0)) {
    columns.push(shareColumn("recursive", (call) => call.recursive, sums.whole));
  }
  columns.push(
    nameColumn(run, choose, "calls", direction === "callers" ? "(no caller)" : "(self)"),
  );

  const half = element("div", "", direction);
  half.append(
    element("h2", direction === "callers" ? "Called by" : "Calls"),
    tableOf(columns, calls, (call) => (found?.has(call.function) ? "match" : "")),
  );
  return half;
}

/** @param {Scene} scene @param {Choose} choose */
function callsView(scene, choose) {
  const { subject } = scene;
  if (subject === undefined) return [noFunctions()];
  const halves = element("div", "", "halves");
  halves.append(
    callTable(scene, choose, subject, "callers"),
    callTable(scene, choose, subject, "callees"),
  );
  return [...subjectHeading(scene, subject), halves];
}
