// Places for nodes, found before anything is drawn, so that the picture holds still.

const TICKS = 300;
const PASSES = 80;
const [LETTER, ROW] = [6.4, 42];

/** Push apart the boxes that a node and its label take up. */
function separate(nodes) {
  for (let pass = 0; pass < PASSES; pass++) {
    for (const [at, one] of nodes.entries()) {
      for (const other of nodes.slice(at + 1)) {
        const [dx, dy] = [other.x - one.x, other.y - one.y];
        const wide = ((one.caption.length + other.caption.length) * LETTER) / 2 + 14 - Math.abs(dx);
        const high = ROW - Math.abs(dy);
        if (wide <= 0 || high <= 0) continue;
        const [axis, step] = wide < high ? ["x", (Math.sign(dx) || 1) * wide] : ["y", (Math.sign(dy) || 1) * high];
        one[axis] -= step / 2;
        other[axis] += step / 2;
      }
    }
  }
}

/** Gives each node x and y, for a picture with this ratio of width to height. */
export function arrange(nodes, links, ratio) {
  // A spiral in place of d3's random start gives the same picture each time.
  nodes.forEach((node, at) =>
    Object.assign(node, { x: 30 * Math.sqrt(at) * Math.cos(at * 2.4), y: 30 * Math.sqrt(at) * Math.sin(at * 2.4) }),
  );
  const force = d3.layout
    .force()
    .nodes(nodes)
    .links(links)
    .size([0, 0])
    .charge(-420)
    .linkDistance(62)
    .gravity(0.14)
    .start();
  for (let tick = 0; tick < TICKS; tick++) force.tick();
  force.stop();
  const span = (axis) => Math.max(d3.max(nodes, (node) => node[axis]) - d3.min(nodes, (node) => node[axis]), 100);
  const stretch = Math.min(Math.max(Math.sqrt((ratio * span("y")) / span("x")), 0.7), 1.6);
  for (const node of nodes) [node.x, node.y] = [node.x * stretch, node.y / stretch];
  separate(nodes);
}
