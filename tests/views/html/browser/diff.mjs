// diff.mjs - the page of `hotcharge diff`, for the logs "before", "again" and "after".
import assert from "node:assert/strict";
import { test } from "node:test";

/** Each box that is not all grey, and the colours that the browser gives it. */
function colouredBoxes(reader) {
  return reader.page.$$eval(".frame", (frames) => {
    const hueOf = (colour) => {
      const [red, , blue] = colour.match(/\d+/g).map(Number);
      return Math.abs(red - blue) < 20 ? "" : red > blue ? "red" : "blue";
    };
    const boxes = frames.map((frame) => {
      const { backgroundColor, backgroundImage, textDecorationLine } = getComputedStyle(frame);
      const [own, total] = [
        hueOf(backgroundImage.match(/rgba?\(.*?\)/)[0]),
        hueOf(backgroundColor),
      ];
      const marks = [own && `own ${own}`, total, textDecorationLine === "line-through" && "gone"];
      return [frame.textContent, ...marks.filter(Boolean)];
    });
    return boxes.filter((box) => box.length > 1).map((box) => box.join(", "));
  });
}

export function testDiff(reader, hotcharge) {
  const json = JSON.parse(hotcharge("diff", "--json", "-o", "diff.html", "before", "after"));
  hotcharge("diff", "-o", "same.html", "before", "again");
  const labels = async () => (await reader.boxes()).map(({ label }) => label);
  const widthOf = async (name) => (await reader.boxes()).find(({ label }) => label === name)?.width;

  test("two runs of one program have no colour", async () => {
    await reader.open("same.html");
    assert.ok((await labels()).includes("parse"));
    assert.deepEqual(await colouredBoxes(reader), []);
  });

  test("only the changes have a colour, and what vanished is there", async () => {
    await reader.open("diff.html");
    assert.deepEqual(await colouredBoxes(reader), [
      "load, red",
      "old_way, own blue, blue, gone",
      "parse, own red, red",
    ]);
    assert.ok(Math.abs((await widthOf("old_way")) - 1000 / 16400) < 1e-3);
    await reader.click("#widths button", "Old");
    assert.ok(Math.abs((await widthOf("old_way")) - 1000 / 8150) < 1e-3);
    await reader.click("#widths button", "New");
    assert.equal(await widthOf("old_way"), undefined);
  });

  test("the figures of a comparison are those of its JSON", async () => {
    await reader.open("diff.html");
    const rows = await reader.rows("#listing");
    const entries = [{ name: "(whole program)", ...json.program }, ...json.functions];
    assert.equal(rows.length, entries.length);
    entries.forEach((entry, i) => {
      const figures = ["old", "new", "change"].map((title) => parseFloat(rows[i][title]));
      assert.equal(rows[i].function, entry.name);
      const seconds = [entry.old_seconds, entry.new_seconds, entry.change_seconds];
      assert.deepEqual(
        figures,
        seconds.map((exact) => Number(exact.toFixed(3))),
      );
      assert.equal(parseFloat(rows[i].by), Number((100 * entry.change).toFixed(1)));
      assert.equal(rows[i].verdict, entry.significant ? entry.direction : "noise");
    });
    assert.deepEqual((await reader.hover(".frame.slower-itself")).slice(0, 4), [
      "parse",
      "total 4.000 s \u2192 8.000 s (+100.0%): slower",
      "self 4.000 s \u2192 8.000 s (+100.0%): slower",
      "self, from all callers 8.000 s \u2192 12.200 s (+52.5%): slower",
    ]);
  });

  test("a comparison is searched and zoomed from the keyboard, and lives in its URL", async () => {
    await reader.open("diff.html");
    const whole = await labels();
    await reader.search("LOAD");
    assert.equal(await reader.text("#matched"), "total 4.000 s \u2192 8.000 s (+100.0%)");
    await reader.press("Enter");
    await reader.press("Enter");
    const zoomed = ["(whole program)", "main", "load", "parse"];
    assert.deepEqual(await labels(), zoomed);
    await reader.page.reload();
    assert.deepEqual([await labels(), await reader.texts(".frame.match")], [zoomed, ["load"]]);
    await reader.back();
    assert.deepEqual(await labels(), whole);
    await reader.press("Escape");
    assert.deepEqual(await reader.texts(".frame.match"), []);
    await reader.click("#rows button", "parse");
    assert.deepEqual(await reader.texts(".frame.match"), ["parse", "parse"]);
    await reader.open("diff.html", "widths=constructor&zoom=a..b&mark=x");
    assert.deepEqual(await labels(), whole);
  });

  test("a comparison's search ignores spaces around it, and says when nothing matches", async () => {
    await reader.open("diff.html", "search=+load+");
    assert.deepEqual(await reader.texts(".frame.match"), ["load"]);
    await reader.open("diff.html", "regex=1&search=^oad");
    assert.equal(await reader.matched(), "no match");
  });

  test("names stay text in a comparison", async () => {
    const { name } = json.functions.find((entry) => entry.name.includes("<img"));
    await reader.open("diff.html", "search=img");
    await reader.click(".frame.match");
    assert.equal((await reader.hover(".frame.match"))[0], name);
    assert.equal(await reader.text("#runs dd"), name);
    assert.deepEqual(await reader.texts("img"), []);
  });
}
