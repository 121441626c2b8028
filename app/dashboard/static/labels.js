// Which labels of a picture have room, and where. Text keeps its size at any zoom, so zooming in shows more of them.

import { clipped } from "./words.js";

const CELL = 5;
const ALONG = [0.5, 0.38, 0.62, 0.28, 0.72];

const ruler = new OffscreenCanvas(1, 1).getContext("2d");
ruler.font = "12px system-ui, sans-serif";
export const widthOf = (text) => ruler.measureText(text).width;

/** The cells of a grid that a line of text covers, given its middle and its direction. */
function cells(x, y, [dx, dy], width) {
  const found = [];
  for (let at = -width / 2; at <= width / 2; at += CELL / 1.5)
    for (const side of [-3.5, 0, 3.5])
      found.push(`${Math.round((x + dx * at - dy * side) / CELL)},${Math.round((y + dy * at + dx * side) / CELL)}`);
  return found;
}

/** Labels get room in the order in which they ask for it. */
export function labelSpace(points) {
  const taken = new Set(points.flatMap(([x, y]) => [-3, 3].flatMap((dy) => cells(x, y + dy, [1, 0], 14))));
  function take(wanted, isForced) {
    const isFree = isForced || !wanted.some((cell) => taken.has(cell));
    if (isFree) wanted.forEach((cell) => taken.add(cell));
    return isFree;
  }
  return {
    at: (x, y, text, isForced) => take(cells(x, y, [1, 0], widthOf(text)), isForced),

    /** The transform that puts lines of text across the middle of an edge, or null if there is no room. */
    across([x1, y1], [x2, y2], lines) {
      const middle = (share) => [x1 + (x2 - x1) * share, y1 + (y2 - y1) * share];
      const covered = ([x, y]) =>
        lines.flatMap((line, at) => cells(x, y + (at - (lines.length - 1) / 2) * 11, [1, 0], widthOf(line) * 0.9));
      const share = ALONG.find((one) => take(covered(middle(one))));
      return share ? `translate(${middle(share)})` : null;
    },

    /** The transform that lays a text along an edge, upright, or null if there is no room. */
    along([x1, y1], [x2, y2], text) {
      const [length, width] = [Math.hypot(x2 - x1, y2 - y1), widthOf(text) * 0.9];
      const [dx, dy] = [(x2 - x1) / length, (y2 - y1) / length].map((part) => (x2 < x1 ? -part : part));
      const middle = (share) => [x1 + (x2 - x1) * share + dy * 6, y1 + (y2 - y1) * share - dx * 6];
      const fits = (share) => Math.min(share, 1 - share) * length >= width / 2;
      const share = ALONG.find((one) => fits(one) && take(cells(...middle(one), [dx, dy], width)));
      return share ? `translate(${middle(share)})rotate(${(Math.atan2(dy, dx) * 180) / Math.PI})` : null;
    },
  };
}

/** A text as two lines of about one length, if it has two words. */
export function halves(text) {
  const off = (at) => Math.abs(at - text.length / 2);
  const at = [...text.matchAll(/ /g)].map((space) => space.index).sort((one, other) => off(one) - off(other))[0];
  return at ? [text.slice(0, at), text.slice(at + 1)] : [text];
}

/** A short form of a node's label, which keeps the number that tells it from others. */
export function captionOf(label) {
  const [number] = label.match(/[- ]\(?\d{1,6}\)?$/) ?? [""];
  return clipped(label.slice(0, label.length - number.length), 19 - number.length) + number;
}
