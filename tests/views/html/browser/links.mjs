// links.mjs - the view lives in the URL.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

export function testLinks(reader) {
  const view = () => reader.texts("#summary, #selected, #matched, [aria-pressed=true], .frame, td");

  test("reloading, Back and a pasted link each give the view that they stand for", async () => {
    await reader.open("phases.html");
    const steps = [
      () => reader.drag("#activity", 0.1, 0.9),
      () => reader.click("#times button", "Wall"),
      () => reader.click(".lane button", "first"),
      () => reader.click(".frame", "walk"),
      () => reader.search("lex"),
      () => reader.click("#tabs button", "Calls"),
      () => reader.click(".callers button", "walk"),
    ];
    const views = [];
    for (const step of steps) {
      views.push(await view());
      await step();
      assert.notDeepEqual(await view(), views.at(-1));
    }
    const [last, link] = [await view(), await reader.page.evaluate(() => location.hash.slice(1))];
    await reader.page.reload();
    assert.deepEqual(await view(), last);
    for (const earlier of views.reverse()) {
      await reader.back();
      assert.deepEqual(await view(), earlier);
    }
    await reader.open("phases.html", link);
    assert.deepEqual(await view(), last);
  });

  test("a damaged or stale link gives the default view", async () => {
    await reader.open("phases.html");
    const usual = await view();
    for (const link of [
      "view=__proto__&time=constructor&stacks=toString&sort=-",
      "from=NaN&to=%E0%A4%A&zoom=a.b..c&lanes=t9.p9&mark=x&function=x",
      "from=3&to=1&regex=yes",
      "from=1e9&%%%&=&&",
    ]) {
      await reader.open("phases.html", link);
      assert.deepEqual(await view(), usual, link);
    }
  });

  test("every view of a profile with no samples says so", async () => {
    for (const name of ["functions", "calls", "source"]) {
      await reader.open("empty.html", `view=${name}`);
      assert.match(await reader.text("#panel"), /^No function has any time/);
    }
    await reader.open("empty.html", "view=inverted&search=x");
    assert.deepEqual(await reader.texts(".frame"), ["all"]);
  });

  test("the flags choose the opening view, and a switch needs data", async () => {
    await reader.open("private.html");
    assert.match(await reader.text("#summary"), /of wall time/);
    assert.deepEqual(await reader.texts(".switch button"), ["CPU", "Wait", "Wall"]);
    assert.ok(readFileSync("phases.html").includes("puts("));
    assert.ok(!readFileSync("private.html").includes("puts("));
    await reader.open("python.html");
    assert.deepEqual(await reader.texts(".switch button"), ["Script", "Mixed", "Native"]);
  });
}
