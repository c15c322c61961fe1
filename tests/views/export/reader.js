// reader.js - appended to an exported page, uses it as a reader would and notes what it shows.
// It replaces the page with those notes, as JSON, for page.c to judge.
{
  const one = (selector) => document.querySelector(selector);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const frame = (label) => all(".frame").find(({ textContent }) => textContent === label);
  const width = (label) =>
    Math.round((100 * (frame(label)?.offsetWidth ?? 0)) / one("#graph").clientWidth);

  // Goes to whatever lies on top, part of the way across an element.
  const point = (type, target, across = 0.5) => {
    const box = target.getBoundingClientRect();
    const [clientX, clientY] = [box.left + box.width * across, box.top + box.height / 2];
    const event = new PointerEvent(type, { clientX, clientY, bubbles: true });
    document.elementFromPoint(clientX, clientY).dispatchEvent(event);
  };
  const hover = (target) => {
    point("pointermove", target);
    return all("#tooltip div").map(({ textContent }) => textContent);
  };
  const search = (text) => {
    one("#search").value = text;
    one("#search").dispatchEvent(new Event("input"));
    return `${one("#matched").textContent}; ${all(".frame.match").length} marked`;
  };
  const drag = (from, to) => {
    point("pointerdown", one("#plot"), from);
    point("pointermove", one("#plot"), to);
    point("pointerup", one("#plot"), to);
  };
  const escape = () => dispatchEvent(new KeyboardEvent("keydown", { key: "Escape" }));
  const widths = () => ["parse", "lex", "walk"].map((name) => `${name} ${width(name)}`).join(", ");

  const seen = { whole: widths(), elements: all("*").length };
  seen.title = document.title;
  seen.tooltip = hover(frame("lex")).slice(0, 3).join("; ");
  seen.hostile = hover(all(".frame").find(({ textContent }) => textContent.includes("<!--")))[0];
  seen.trigger = hover(one(".trigger")).join("; ");
  seen.triggerPlace = Math.round(parseFloat(one(".trigger").style.left));

  point("click", frame("parse"));
  seen.zoomed = widths();
  point("click", one("#reset"));
  seen.unzoomed = widths();

  seen.recursive = search("WALK");
  seen.pattern = search("^(lex|walk)$");
  seen.literal = search("operator||");
  seen.invalid = search("nothing(");
  search("leaf_12345");
  point("click", one(".crowd.match"));
  seen.leaf = width("leaf_12345");
  escape();
  escape();

  drag(0.05, 0.2);
  seen.early = `${one("#range").textContent}; ${widths()}`;
  drag(0.7, 0.3);
  seen.middle = `${one("#range").textContent}; ${widths()}`;
  point("click", one("#whole-run"));
  seen.restored = widths();

  seen.requests = performance.getEntriesByType("resource").length;
  document.documentElement.textContent = encodeURIComponent(JSON.stringify(seen));
}
