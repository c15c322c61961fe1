// address.js - keeps what the reader has chosen in the page's URL.
//
// Every field is text as the URL has it, and empty for the default. A link may be damaged or made
// for another profile, so whoever reads a field takes what it does not know as the default.

const NO_CHOICES = Object.freeze({
  view: "",
  time: "",
  stacks: "",
  from: "", // seconds
  to: "",
  lanes: "", // the chosen ones' keys, between dots
  find: "", // the text in the names of the lanes that are listed
  order: "", // of the lanes
  search: "",
  regex: "",
  mark: "", // the key of the one function that is marked, in place of a search
  function: "", // the key of the one whose calls and source are shown
  zoom: "", // the keys of the functions from the root down, between dots
  sort: "", // a column, after a "-" if its order is reversed
});

/** @typedef {Record<keyof typeof NO_CHOICES, string>} Choices */

/**
 * A `step` is what Back undoes. Typing replaces the step that it began, and a `draft`, as in the
 * middle of a drag, stays out of the URL.
 * @typedef {(changes: Partial<Choices>, kind?: "step" | "typing" | "draft") => void} Choose
 */

class Address {
  /** @param {() => void} changed */
  constructor(changed) {
    this.changed = changed;
    this.choices = this.read();
    this.typedField = "";
    addEventListener("hashchange", () => {
      this.choices = this.read();
      this.typedField = "";
      changed();
    });
  }

  read() {
    const fields = new URLSearchParams(location.hash.slice(1));
    const entries = Object.keys(NO_CHOICES).map((name) => [name, fields.get(name) ?? ""]);
    return /** @type {Choices} */ (Object.fromEntries(entries));
  }

  /** @type {Choose} */
  choose = (changes, kind = "step") => {
    this.choices = { ...this.choices, ...changes };
    if (kind !== "draft") this.write(kind === "typing" ? Object.keys(changes)[0] : "");
    this.changed();
  };

  /** @param {string} typedField */
  write(typedField) {
    const fields = new URLSearchParams(Object.entries(this.choices).filter(([, value]) => value));
    if (String(fields) === location.hash.slice(1)) return;
    const goesOn = typedField && typedField === this.typedField;
    try {
      history[goesOn ? "replaceState" : "pushState"](null, "", `#${fields}`);
      this.typedField = typedField;
    } catch (error) {
      // A browser limits how often the URL may change, as when a key is held. The next change
      // writes all the fields anyway.
      if (!(error instanceof DOMException)) throw error;
    }
  }
}
