// keys.js - short names for a link, which last from one run of a program to the next.

/** @param {string} text */
function hashOf(text) {
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash + text.charCodeAt(i), 0x9e3779b1);
  return hash >>> 0;
}

/** A function that numbers a key each time it comes again. */
function uniqueKeys() {
  const counts = new Map();
  return (/** @type {string} */ key) => {
    counts.set(key, (counts.get(key) ?? 0) + 1);
    return counts.get(key) > 1 ? `${key}-${counts.get(key)}` : key;
  };
}

/** @param {{kind: string, name: string, module?: string}[]} functions */
function keysOfFunctions(functions) {
  const keyOf = uniqueKeys();
  return functions.map(({ kind, name, module }) =>
    keyOf(hashOf(`${kind} ${name} ${module}`).toString(36)),
  );
}
