// timeline.mjs - choosing ranges and threads, and what the timeline shows.
import assert from "node:assert/strict";
import { test } from "node:test";

export function testTimeline(reader) {
  const names = async () => (await reader.rows("#panel")).map((row) => row.function);

  test("thousands of processes have lanes, but few elements", async () => {
    await reader.open("crowd.html", "view=functions");
    assert.equal(await reader.text("#lane-count"), "2,001 threads in 2,001 processes");
    assert.ok((await reader.texts(".lane")).length < 20);
    await reader.click("#lane-search");
    await reader.page.keyboard.type("2999");
    await reader.click(".lane button", "cc 2999");
    assert.deepEqual(await names(), ["leaf_2999", "main"]);
  });

  test("several runs follow each other", async () => {
    await reader.open("both.html", "view=functions&stacks=native&to=1");
    assert.deepEqual(await reader.texts("#runs span"), ["python", "phases"]);
    assert.deepEqual(
      new Set(await names()),
      new Set(["_PyEval_EvalFrameDefault", "deflate", "crc"]),
    );
    await reader.open("both.html", "view=functions&stacks=native&from=1");
    assert.deepEqual(await reader.range(), [1, 5]);
    assert.match(await reader.text("#summary"), / 1,500 samples/);
    assert.match((await reader.hover(".event.trigger"))[0], /^3.40 s: walk fired/);
  });

  test("a mouse, a finger and the keyboard each choose a range", async () => {
    await reader.open("phases.html");
    await reader.drag("#activity", 0.7475, 0.2525);
    assert.deepEqual(await reader.range(), [1, 3]);
    await reader.press("+", "ArrowRight");
    assert.deepEqual(await reader.range(), [1.76, 2.76]);
    await reader.click("#activity");
    assert.deepEqual(await reader.range(), [0, 4]);

    const { touchscreen } = reader.page;
    for (const track of ["#activity", ".lane canvas"]) {
      await reader.open("phases.html");
      await touchscreen.touchStart(...(await reader.place(track, "", 0.2525)));
      for (const across of [0.3, 0.4, 0.4975])
        await touchscreen.touchMove(...(await reader.place(track, "", across)));
      await touchscreen.touchEnd();
      await reader.page.waitForFunction(() => location.hash);
      assert.deepEqual(await reader.range(), [1, 2]);
    }
    await reader.press("Escape");
    await reader.page.focus("#to");
    await reader.page.$eval("#to", (field) => field.select());
    await reader.page.keyboard.type("500ms\n");
    assert.deepEqual(await reader.range(), [0, 0.5]);
  });

  test("unseen time stays in the range in which the kernel counted it", async () => {
    await reader.open("phases.html");
    assert.equal((await reader.hover(".frame.unseen"))[1], "14.3%, 1.00 s");
    await reader.open("phases.html", "from=2.5&to=3.5");
    assert.match((await reader.hover(".frame.unseen"))[1], /^about 0.50 s/);
    await reader.open("phases.html", "to=3");
    assert.deepEqual(await reader.texts(".frame.unseen"), []);
  });

  test("a lane shows running and waiting, and filters the views", async () => {
    await reader.open("phases.html");
    const lane = await reader.hover(".lane.thread:last-child canvas");
    assert.deepEqual(lane.slice(1), ["2.00 s running", "1.99 s waiting (lock)"]);
    const colours = await reader.page.$eval(".lane.thread:last-child canvas", (canvas) =>
      [0.1, 0.5, 0.9].map((x) =>
        String(canvas.getContext("2d").getImageData(x * canvas.width, 8, 1, 1).data),
      ),
    );
    assert.equal(colours[0], colours[2]);
    assert.notEqual(colours[0], colours[1]);
    await reader.click(".lane.thread:last-child canvas");
    assert.deepEqual((await reader.texts(".frame")).slice(0, 2), ["all", "work"]);
    await reader.click("#times button", "Wait");
    assert.deepEqual(await reader.texts(".frame"), ["all", "work", "walk", "lock", "[lock]"]);
  });

  test("heat is drawn against the watermark, under triggers and compiles", async () => {
    await reader.open("phases.html");
    const [title, hottest] = await reader.hover("#heat", "", 0.7);
    assert.match(title, /watermark at 0\.\d/);
    assert.match(hottest, /^0\.\d\d walk$/);
    assert.deepEqual(await reader.hover(".event.trigger"), ["2.40 s: walk fired"]);
    assert.deepEqual(await reader.hover(".event.declined"), [
      "2.80 s: walk was declined (took 5 ms: <img src=x>)",
    ]);
  });
}
