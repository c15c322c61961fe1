// names.mjs - what a target has named stays text.
import assert from "node:assert/strict";
import { test } from "node:test";

const HOSTILE = "</script><img src=x><!--<script> \"'`&amp;@SCRIPT@\\";

export function testNames(reader) {
  test("names stay text in every view", async () => {
    const places = {
      graph: ".frame",
      inverted: ".frame",
      functions: "td",
      calls: "#panel h2",
      source: "#panel h2",
    };
    for (const [view, selector] of Object.entries(places)) {
      await reader.open(
        "phases.html",
        `view=${view}&lanes=t71&search=<img src=x>`.replace(/[<> ]/g, encodeURIComponent),
      );
      if (selector === ".frame") await reader.click(".frame.match");
      assert.ok((await reader.texts(selector)).includes(HOSTILE), view);
      assert.equal(
        (await reader.hover(".lane.thread:last-child button"))[0],
        "thread 71: <img src=x>",
      );
      assert.deepEqual(await reader.texts("img"), []);
    }
    assert.ok((await reader.texts("td.code")).includes(`\tputs(${HOSTILE});`));
    assert.equal(await reader.page.title(), `</title>${HOSTILE} - hotcharge`);
  });
}
