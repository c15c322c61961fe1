// labels.js - shortens a function's name to fit a box.

const THINNEST_LABEL_PIXELS = 28;
const LETTER_PIXELS = 7;
const LONGEST_LABEL = 2000;
const MOST_NESTING = 12;
const INNERMOST_ARGUMENTS =
  /(operator\(\)|[\w>])(<[^<>]*>( (?=>))?|(?<!operator)\([^()]*\)( const)?)/g;

/**
 * A name, and then ever shorter forms of it. It gives up its arguments from the inside out, and
 * then the trait in Rust's "<Type as Trait>::method". Every label is a part of one of these.
 * @param {string} name
 */
function formsOf(name) {
  const forms = [name];
  let form = name.slice(0, LONGEST_LABEL);
  for (let depth = 0; depth < MOST_NESTING; depth++) {
    const shorter = form.replace(INNERMOST_ARGUMENTS, "$1");
    if (shorter === form) break;
    forms.push((form = shorter));
  }
  const withoutTrait = form.replace(/^<(.*?)( as .*)?>::/, "$1::");
  return withoutTrait === form ? forms : [...forms, withoutTrait];
}

/**
 * The longest form that fits, or else the shortest without its outer scopes.
 * @param {string} name @param {number} pixels
 */
function labelOf(name, pixels) {
  if (pixels < THINNEST_LABEL_PIXELS) return "";
  const fits = (/** @type {string} */ text) => text.length * LETTER_PIXELS <= pixels;
  if (fits(name)) return name;
  const forms = formsOf(name);
  const label = (forms.find(fits) ?? forms[forms.length - 1]).slice(0, LONGEST_LABEL);
  const scopes = label.split("::");
  while (scopes.length > 1 && !fits(scopes.join("::"))) scopes.shift();
  return scopes.join("::") || label;
}
