// The gateway's graph, with the branch that a turn took lit up.

import { svg } from "./dom.js";

export const BRANCHES = {
  converse: "just talking",
  memory_read: "asking for something told before",
  memory_write: "telling something to remember",
  route: "work for a service or the game",
  clarify: "too unclear to act on",
};

// Three steps run down the left, the branches stand in the middle, and two run down the right.
const BEFORE = ["begin", "read", "classify"];
const AFTER = ["speak", "record"];
const WIDTH = 360;
const ROW = 34;
const NODE_HEIGHT = 26;
const STEP_WIDTH = 72;
const BRANCH_WIDTH = 116;
const BRANCH_LEFT = (WIDTH - BRANCH_WIDTH) / 2;

export function graphView(taken, isLive) {
  const names = Object.keys(BRANCHES);
  const height = names.length * ROW;
  const middle = height / 2;
  const hasBegun = Boolean(taken || isLive);
  const isRecorded = Boolean(taken) && !isLive;
  const branches = names.map((name, row) => {
    const y = (row + 0.5) * ROW;
    const isTaken = name === taken;
    return [
      edge(STEP_WIDTH, middle, BRANCH_LEFT, y, isTaken),
      edge(BRANCH_LEFT + BRANCH_WIDTH, y, WIDTH - STEP_WIDTH, middle, isTaken),
      node(name, BRANCH_LEFT, y, BRANCH_WIDTH, isTaken && "taken"),
    ];
  });
  // Drawn last, the lit path lies over the others.
  if (taken in BRANCHES) branches.push(branches.splice(names.indexOf(taken), 1));
  const label = taken
    ? `The turn took the ${taken} branch`
    : `The graph: ${BEFORE.join(", ")}, one of ${names.join(", ")}, then ${AFTER.join(", ")}`;
  const box = `-1 0 ${WIDTH + 2} ${height}`;
  const style = isLive ? "graph live" : "graph";
  return svg("svg", { class: style, viewBox: box, role: "img", "aria-label": label },
    branches,
    column(BEFORE, 0, middle - 2 * ROW, BEFORE.map(() => hasBegun)),
    column(AFTER, WIDTH - STEP_WIDTH, middle, [Boolean(taken), isRecorded]));
}

function column(names, left, top, passed) {
  const x = left + STEP_WIDTH / 2;
  return names.map((name, row) => {
    const y = top + row * ROW;
    const above = y - NODE_HEIGHT / 2;
    const link = row > 0 ? [edge(x, above - (ROW - NODE_HEIGHT), x, above, passed[row])] : [];
    return [...link, node(name, left, y, STEP_WIDTH, passed[row] && "passed")];
  });
}

function node(name, left, y, width, look) {
  return svg("g", { class: look || false },
    svg("rect", { x: left, y: y - NODE_HEIGHT / 2, width, height: NODE_HEIGHT, rx: 7 }),
    svg("text", { x: left + width / 2, y }, name));
}

function edge(x1, y1, x2, y2, isLit) {
  const bend = (x1 + x2) / 2;
  const d = `M${x1} ${y1}C${bend} ${y1} ${bend} ${y2} ${x2} ${y2}`;
  return svg("path", { class: isLit && "lit", d });
}
