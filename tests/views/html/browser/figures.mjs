// figures.mjs - each view's figures are those of `hotcharge report` for the same selection.
import assert from "node:assert/strict";
import { test } from "node:test";

const SELECTIONS = [
  ["phases", "", ""],
  ["phases", "from=0.5&to=3.3", "--from 0.5 --to 3.3"],
  ["phases", "lanes=t71&time=wall&from=0.5&to=2.2", "--thread 71 --time wall --from 0.5 --to 2.2"],
  ["phases", "time=wall", "--time wall"],
  ["phases", "time=wait&from=1.5", "--time wait --from 1.5"],
  ["python", "", "--stacks script"],
  ["python", "stacks=mixed", "--stacks mixed"],
  ["python", "stacks=native&to=0.5", "--stacks native --to 0.5"],
];

/** The page rounds to a tenth of a percent, and leaves a cell empty for none. */
function assertShare(text, fraction, what) {
  const shown = text ? parseFloat(text.replace("<", "")) : 0;
  assert.ok(Math.abs(shown - 100 * fraction) < 0.0501, `${what}: ${text} for ${fraction}`);
}

/** `columns` gives the report's key for each of the page's titles. */
function assertRows(rows, entries, isSame, columns) {
  assert.equal(rows.length, entries.length);
  for (const entry of entries) {
    const row = rows.find((row) => isSame(row, entry));
    assert.ok(row, entry.name);
    for (const [title, key] of Object.entries(columns))
      assertShare(row[title], entry[key] ?? 0, `${entry.name} ${title}`);
    if ("samples" in row) assert.equal(Number(row.samples), entry.samples);
  }
}

const isNamesake = (row, entry) => row.function === entry.name;
const functionsOnly = (rows) => rows.filter((row) => !row.function.startsWith("("));

export function testFigures(reader, reportOf) {
  for (const [log, choices, flags] of SELECTIONS) {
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

      const subject =
        log === "phases" ? "walk" : flags.includes("script") ? "pack" : "_PyEval_EvalFrameDefault";
      await open(`view=calls&search=${subject}`);
      for (const direction of ["callers", "callees"]) {
        const rows = functionsOnly(await reader.rows(`.${direction}`));
        assertRows(rows, report(`--${direction}`, subject)[direction], isNamesake, {
          total: "total",
          recursive: "recursive",
        });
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
