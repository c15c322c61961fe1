// calls_view.js - one function's callers beside its callees.

/** @param {Call[]} calls */
function totalOfCalls(calls) {
  return sumOf(calls.map((call) => call.total));
}

/** @param {Scene} scene @param {Choose} choose @param {Call[]} calls @param {"callers" | "callees"} direction */
function callTable({ run, sums, found }, choose, calls, direction) {
  /** @type {Column<Call>[]} */
  const columns = [
    shareColumn("total", (call) => call.total, sums.whole),
    numberColumn("time", (call) => call.total, duration),
    shareColumn("of it", (call) => call.total, totalOfCalls(calls)),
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
  const { run, sums, subject } = scene;
  if (subject === undefined) return [noFunctions()];
  const subjects = namesakesOf(sums, subject);
  const callers = callsOf(sums, subjects, "callers");
  const callees = callsOf(sums, subjects, "callees");
  const self = sumOf(Array.from(subjects, (index) => sums.functions[index].self));
  const codes = Array.from(subjects, (index) => run.functions[index]);
  const halves = element("div", "", "halves");
  halves.append(
    callTable(scene, choose, callers, "callers"),
    callTable(scene, choose, callees, "callees"),
  );
  return [...subjectHeading(sums, codes, { self, total: totalOfCalls(callers) }), halves];
}
