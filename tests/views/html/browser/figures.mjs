// figures.mjs - each view's figures are those of `hotcharge report` for the same selection.
import assert from "node:assert/strict";
import { test } from "node:test";

/** The log, a function for Calls, and one selection as a link and as flags. deflate is overloaded. */
const SELECTIONS = [
  ["phases", "walk", "", ""],
  ["phases", "walk", "from=0.5&to=3.3", "--from 0.5 --to 3.3"],
  ["phases", "walk", "lanes=t71&time=wall&from=0.5&to=2.2", "--thread 71 --time wall --from 0.5 --to 2.2"],
  ["phases", "walk", "time=wall", "--time wall"],
  ["phases", "walk", "time=wait&from=1.5", "--time wait --from 1.5"],
  ["python", "pack", "", "--stacks script"],
  ["python", "deflate", "stacks=mixed", "--stacks mixed"],
  ["python", "_PyEval_EvalFrameDefault", "stacks=native&to=0.5", "--stacks native --to 0.5"],
];

/** The page rounds to a tenth of a percent, and leaves a cell empty for none. */
function isShare(text, fraction) {
  const shown = text ? parseFloat(text.replace("<", "")) : 0;
  return Math.abs(shown - 100 * fraction) < 0.0501;
}

/** `columns` gives the report's key for each of the page's titles. */
function assertRows(rows, entries, isSame, columns) {
  const left = [...rows];
  for (const entry of entries) {
    const at = left.findIndex(
      (row) =>
        isSame(row, entry) &&
        Object.entries(columns).every(([title, key]) => isShare(row[title], entry[key] ?? 0)) &&
        (!("samples" in row) || Number(row.samples) === entry.samples),
    );
    assert.ok(at >= 0, `${JSON.stringify(entry)} is not among ${JSON.stringify(left)}`);
    left.splice(at, 1);
  }
  assert.deepEqual(left, []);
}

const isNamesake = (row, entry) => row.function === entry.name;
const functionsOnly = (rows) => rows.filter((row) => !row.function.startsWith("("));

export function testFigures(reader, reportOf) {
  for (const [log, subject, choices, flags] of SELECTIONS) {
    const report = (...words) => reportOf(...words, ...flags.split(" ").filter(Boolean), log);
    const open = (more) => reader.open(`${log}.html`, `${choices}&${more}`);

    test(`the figures of ${log} ${flags}`, async () => {
      const { functions: all, sampled_seconds: sampled } = report();
      const functions = all.filter(({ total }) => total > 0);
      await open("view=functions");
      const split = log === "python" ? { interp: "interpreting", native: "native" } : {};
      assertRows(functionsOnly(await reader.rows("#panel")), functions, isNamesake, {
        self: "self",
        total: "total",
        ...split,
      });

      await open("view=source");
      const lines = report("--by", "line").lines.filter(({ line }) => line > 0);
      const isSameLine = (row, entry) =>
        isNamesake(row, entry) && row.line.endsWith(`:${entry.line}`);
      assertRows(await reader.rows(".hottest"), lines, isSameLine, {
        self: "self",
        total: "total",
      });

      await open(`view=calls&search=${subject}`);
      for (const direction of ["callers", "callees"]) {
        const rows = functionsOnly(await reader.rows(`.${direction}`));
        const calls = report(`--${direction}`, subject);
        assertRows(rows, calls[direction], isNamesake, { total: "total", recursive: "recursive" });
        const [, self, total] = /^self (\S+)%.*? total (\S+)%/.exec(await reader.text("#panel p"));
        assert.ok(isShare(self, calls.function.self) && isShare(total, calls.function.total));
      }

      await open("view=inverted");
      const roots = (await reader.boxes()).filter(
        ({ row, label }) => row === 1 && label !== "(unseen)",
      );
      const whole = roots.reduce((sum, { width }) => sum + width, 0);
      const selves = functions.filter(({ self }) => self > 0);
      assert.equal(roots.length, selves.length);
      selves.forEach((entry, i) =>
        assert.ok(Math.abs(roots[i].width / whole - entry.self_seconds / sampled) < 1e-4),
      );
    });
  }

  test("the inverted graph divides a function's self time among its callers", async () => {
    await reader.open("phases.html", "view=inverted");
    await reader.click(".frame", "lex");
    const { callers, function: lex } = reportOf("--callers", "lex", "phases");
    const boxes = (await reader.boxes()).filter(({ row }) => row === 2);
    assert.deepEqual(
      boxes.map(({ label }) => label),
      callers.map(({ name }) => name),
    );
    callers.forEach(({ total }, i) =>
      assert.ok(Math.abs(boxes[i].width - total / lex.self) < 1e-4),
    );
  });

  test("a listing has the figures of its function's lines", async () => {
    await reader.open("phases.html", "view=source&search=walk");
    const lines = reportOf("--by", "line", "phases").lines.filter(({ name }) => name === "walk");
    const rows = (await reader.rows(".listing")).filter(({ total }) => total);
    assertRows(rows, lines, (row, { line }) => Number(row.line) === line, {
      self: "self",
      total: "total",
    });
  });

  test("the table sorts by any column, either way, and follows the search", async () => {
    const names = async () => (await reader.rows("#panel")).map((row) => row.function);
    await reader.open("phases.html", "view=functions");
    await reader.click("th button", "total");
    assert.equal((await names())[0], "main");
    await reader.search("pars");
    await reader.click("th button", "function");
    assert.deepEqual(await names(), ["parse", "parse_all"]);
    await reader.press("Enter");
    assert.deepEqual(await names(), ["parse_all", "parse"]);
  });
}
