// address.js - keeps what the reader has chosen in the page's URL.
//
// Every field is text as the URL has it, and empty for the default. A link may be damaged or made
// for another profile, so whoever reads a field takes what it does not know as the default.

/**
 * A `step` is what Back undoes. Typing replaces the step that it began, and a `draft`, as in the
 * middle of a drag, stays out of the URL.
 * @template {string} Field
 * @typedef {(changes: Partial<Record<Field, string>>, kind?: "step" | "typing" | "draft") => void} Chooser
 */

/** @template {string} Field */
class Address {
  /** @param {Record<Field, string>} none Every field, empty. @param {() => void} changed */
  constructor(none, changed) {
    this.names = Object.keys(none);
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
    const entries = this.names.map((name) => [name, fields.get(name) ?? ""]);
    return /** @type {Record<Field, string>} */ (Object.fromEntries(entries));
  }

  /** @type {Chooser<Field>} */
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
