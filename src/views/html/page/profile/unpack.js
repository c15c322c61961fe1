// unpack.js - reads the lists of numbers that packing.c writes.

class Unpacker {
  /** @param {string} packed */
  constructor(packed) {
    this.bytes = atob(packed);
    this.at = 0;
  }

  next() {
    let number = 0;
    for (let scale = 1; ; scale *= 0x80) {
      const byte = this.bytes.charCodeAt(this.at++);
      number += (byte & 0x7f) * scale;
      if (!(byte & 0x80)) return number;
    }
  }
}

/**
 * The columns of a packed table. Its rows are numbered from 1, and row 0 is all zeros.
 * @param {string} packed @param {number} width
 */
function unpackColumns(packed, width) {
  const numbers = new Unpacker(packed);
  const mostRows = 1 + Math.floor(numbers.bytes.length / width);
  const columns = Array.from({ length: width }, () => new Uint32Array(mostRows));
  let rows = 1;
  for (; numbers.at < numbers.bytes.length; rows++) {
    for (let i = 0; i < width; i++) columns[i][rows] = numbers.next();
  }
  return columns.map((column) => column.slice(0, rows));
}
