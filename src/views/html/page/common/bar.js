// bar.js - the controls above a flame graph: switches, and the trail of the zoom.

const TRAIL_STEPS = 3;

/** Drawing replaces buttons, so the keyboard goes to the one with the same `data-focus`. @param {() => void} draw */
function keepingFocus(draw) {
  const name = document.activeElement?.getAttribute("data-focus");
  draw();
  const heir = name && document.querySelector(`[data-focus="${CSS.escape(name)}"]`);
  if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
}

/**
 * A button for each key of `offered`, if there is a choice.
 * @param {string} id @param {Record<string, string>} titles @param {object} offered
 * @param {string} chosen @param {(name: string) => void} act
 */
function showSwitch(id, titles, offered, chosen, act) {
  const buttons = Object.keys(offered).map((name) => {
    const choice = button(titles[name], () => act(name));
    choice.dataset.focus = `${id} ${name}`;
    choice.setAttribute("aria-pressed", String(name === chosen));
    return choice;
  });
  byId(id).hidden = buttons.length < 2;
  byId(id).replaceChildren(...buttons);
}

/**
 * @template T
 * @param {T[]} path @param {(node: T) => string} nameOf @param {(path: T[]) => void} zoomTo
 * @param {string} hint How to read the graph. It is shown until there is a zoom.
 */
function showTrail(path, nameOf, zoomTo, hint) {
  const firstShown = path.length - TRAIL_STEPS;
  const steps = path.flatMap((node, depth) => {
    if (depth > 0 && depth < firstShown) return [];
    const label = depth === firstShown && depth > 1 ? "\u2026" : labelOf(nameOf(node), 240);
    return button(label, () => zoomTo(path.slice(0, depth + 1)));
  });
  const help = `${hint} Click a box to zoom, or press g and use the arrow keys and Enter.`;
  byId("trail").replaceChildren(...(path.length > 1 ? steps : [help]));
  byId("reset").hidden = path.length === 1;
}
