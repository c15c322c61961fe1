// search.mjs - finding functions, by text, pattern and legend, and zooming to them.
import assert from "node:assert/strict";
import { test } from "node:test";

export function testSearch(reader) {
  const marked = async () => [...new Set(await reader.texts(".frame.match"))].sort();

  test("a search takes its text literally, in either case", async () => {
    await reader.open("phases.html");
    await reader.search("OPERATOR+");
    assert.deepEqual(await marked(), ["operator+"]);
    await reader.open("phases.html");
    assert.equal(await reader.search("^lex$"), "no match");
  });

  test("a pattern is a choice, and a bad or endless one is told of", async () => {
    await reader.open("phases.html", "search=^(parse|walk)$");
    await reader.click("#regex");
    assert.match(await reader.matched(), /% matched/);
    assert.deepEqual(await marked(), ["parse", "walk"]);
    await reader.open("phases.html", "regex=1&search=(");
    assert.equal(await reader.matched(), "not a regular expression");

    const timer = await reader.holdNextTimer();
    await reader.open("phases.html", `regex=1&search=${encodeURIComponent("^(a+)+$")}`);
    await reader.click(".frame", "parse");
    assert.equal(await reader.zoom(), "parse");
    assert.match(await reader.text("#matched"), /^searching/);
    assert.equal(await timer.ring(), 2000);
    assert.match(await reader.matched(), /^gave up/);
  });

  test("any text that a box shows is found", async () => {
    await reader.open("phases.html");
    const labels = new Set((await reader.texts(".frame")).filter(Boolean));
    await reader.open("phases.html", "from=2&to=3");
    for (const label of ["all", "(unseen)"]) assert.ok(labels.has(label));
    const shortened = (await reader.texts(".frame")).find((label) => label.includes("push_back"));
    assert.match(shortened, /push_back$/);
    for (const [label, range] of [
      ...[...labels].map((label) => [label, ""]),
      ["std::vector::push_back", "&from=2&to=3"],
    ]) {
      await reader.open("phases.html", `search=${encodeURIComponent(label)}${range}`);
      assert.ok((await marked()).includes(range ? shortened : label), label);
    }
  });

  test("a shortened call operator keeps its brackets", async () => {
    const forms = await reader.page.evaluate('formsOf("less<int>::operator()(int, int) const")');
    assert.equal(forms.at(-1), "less::operator()");
  });

  test("the legend marks exactly its function, and follows the range", async () => {
    await reader.open("phases.html");
    await reader.click("#legend button", "parse ");
    assert.deepEqual(await marked(), ["parse"]);
    await reader.open("phases.html", "from=2&to=3");
    const legend = await reader.texts("#legend button");
    assert.match(legend[0], /^walk \d/);
    assert.ok(!legend.some((entry) => entry.startsWith("parse")));
  });

  test("the keyboard zooms in and out", async () => {
    await reader.open("phases.html", "from=0&to=2");
    await reader.press("g", "ArrowDown", "ArrowDown", "Enter");
    assert.equal(await reader.zoom(), "parse");
    await reader.press("Backspace");
    assert.equal(await reader.zoom(), "main");
    await reader.press("Escape");
    assert.equal(await reader.zoom(), "all");
    await reader.press("ArrowDown", "ArrowRight", "+");
    assert.equal(await reader.zoom(), "work");
    await reader.press("Escape");
    await reader.search("_all");
    await reader.press("Enter", "Enter");
    assert.equal(await reader.zoom(), "parse_all");
  });

  test("a match below the fold has a signpost that leads to it", async () => {
    await reader.open("crowd.html", "search=bottom");
    assert.deepEqual(await marked(), []);
    assert.match(await reader.text(".signpost button"), /1 match below/);
    await reader.click(".signpost button");
    assert.equal((await reader.hover(".frame.match"))[0], "bottom");
  });

  test("a function too thin to draw is found through its crowd", async () => {
    await reader.open("crowd.html", "search=leaf_2345");
    await reader.click(".crowd.match");
    assert.deepEqual(await reader.texts(".frame"), ["all", "cc", "main", "leaf_2345"]);
    await reader.open("crowd.html", "search=2,000 small");
    assert.equal(await reader.matched(), "1 box matched");
  });
}
