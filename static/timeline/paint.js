// Paints a frame: its cells, the calls that are wide enough for a name, and what lies over them.

import { Sheet, inner } from "./cells.js";
import { colour, colourOf, prepare } from "./colours.js";

/** @import { Arrow, Box, Frame, Lane, Point } from "./server.js" */
/** @typedef {CanvasRenderingContext2D} Context */

/** @type {Map<string, number>} */
const textWidths = new Map();

/**
 * @param {HTMLElement} canvas
 * @param {Frame} frame
 */
export function paint(canvas, frame) {
  const context = prepare(canvas, frame.width, frame.height);
  const sheet = new Sheet(frame.width, frame.height, frame.planes, frame.searching);
  for (const lane of frame.lanes) if (lane.type !== "title") sheet.add(lane);
  sheet.drawOn(context);
  for (const lane of frame.lanes) paintSpans(context, frame, lane);
  paintWaits(context, frame.waits);
  paintCollectives(context, frame.collectives);
  for (const corners of frame.critical) paintCriticalPath(context, corners, frame.width);
  paintArrows(context, frame.arrows, "arrow", frame.arrows.length > 60 ? 0.5 : 1);
  for (const lane of frame.lanes) paintNames(context, frame, lane);
  paintRare(context, frame.rare);
  if (frame.cause) paintArrows(context, [frame.cause], "wait", 2.5);
  if (frame.picked?.height) {
    const { left, right, y, height } = frame.picked;
    Object.assign(context, { strokeStyle: colour("text").css, lineWidth: 2 });
    context.strokeRect(
      Math.round(left),
      y + 1,
      Math.max(1, Math.round(right - left)),
      Math.max(1, inner({ height }) - 2),
    );
  }
}

/**
 * @param {Context} context
 * @param {Frame} frame
 * @param {Lane} lane
 */
function paintSpans(context, frame, lane) {
  const [spans, height] = [lane.spans ?? [], inner(lane)];
  for (let i = 0; i < spans.length; i += 4) {
    const { kind, shade } = frame.names[spans[i + 2]];
    context.fillStyle = (spans[i + 3] ? colour("sought") : colourOf(kind, shade, frame.searching)).css;
    context.fillRect(spans[i], lane.y, spans[i + 1] - spans[i], height);
  }
  context.fillStyle = colour("seam").css;
  for (let i = 0; i < spans.length; i += 4) context.fillRect(spans[i + 1] - 1, lane.y, 1, height);
}

/**
 * @param {Context} context
 * @param {Frame} frame
 * @param {Lane} lane
 */
function paintNames(context, frame, lane) {
  const [spans, height, padding] = [lane.spans ?? [], inner(lane), 4];
  for (let i = 0; i < spans.length && height >= 12; i += 4) {
    const left = Math.max(0, spans[i]) + padding;
    const name = fitted(context, frame.names[spans[i + 2]].text, Math.min(spans[i + 1], frame.width) - padding - left);
    if (!name) continue;
    context.fillStyle = colour(frame.searching && !spans[i + 3] ? "faint" : "ink").css;
    context.fillText(name, left, lane.y + Math.min(height, 18) / 2 + 0.5);
  }
}

/**
 * @param {Context} context
 * @param {string} text
 * @param {number} room
 * @returns {string}
 */
function fitted(context, text, room) {
  if (room < 24) return "";
  const width = textWidths.get(text) ?? context.measureText(text).width;
  textWidths.set(text, width);
  if (width <= room) return text;
  const bare = text.replace(/^(MPI_|!\$omp |omp_|pthread_)/, ""); // the colour says as much
  if (bare !== text) return fitted(context, bare, room);
  return `${text.slice(0, Math.floor((text.length * (room - 10)) / width))}…`;
}

/**
 * @param {Context} context
 * @param {Box[]} waits
 */
function paintWaits(context, waits) {
  context.fillStyle = colour("wait").css;
  for (const { left, right, y, height } of waits) {
    const thickness = height < 5 ? height : Math.max(2, Math.min(Math.round(height / 6), 5));
    context.fillRect(left, y + inner({ height }) - thickness, Math.max(1, right - left), thickness);
  }
}

/**
 * @param {Context} context
 * @param {Frame["collectives"]} collectives
 */
function paintCollectives(context, collectives) {
  const [lines, dots] = [new Path2D(), new Path2D()];
  for (const { points, root } of collectives) {
    lines.moveTo(...points[0]);
    for (const point of points) {
      lines.lineTo(...point);
      if (points.length <= 32) circle(dots, point, 2);
    }
    if (root) circle(dots, root, 4);
  }
  const { css } = colour("collective");
  Object.assign(context, { strokeStyle: css, fillStyle: css, lineWidth: collectives.length > 12 ? 0.5 : 1 });
  context.stroke(lines);
  context.fill(dots);
}

/**
 * @param {Path2D} path
 * @param {Point} middle
 * @param {number} radius
 */
function circle(path, [x, y], radius) {
  path.moveTo(x + radius, y);
  path.arc(x, y, radius, 0, 2 * Math.PI);
}

/**
 * Where the path changes rows every few pixels, lines between them would hide the lanes.
 * @param {Context} context
 * @param {Point[]} corners
 * @param {number} width
 */
function paintCriticalPath(context, corners, width) {
  const [along, across] = [new Path2D(), new Path2D()];
  for (let i = 0; i < corners.length; i += 2) {
    const [[left, y], [right]] = [corners[i], corners[i + 1]];
    along.rect(left, Math.round(y) + 1, Math.max(1, right - left), 3);
    if (i > 0 && corners.length < width / 6) across.rect(left - 0.5, corners[i - 1][1] + 2, 1, y - corners[i - 1][1]);
  }
  context.fillStyle = colour("critical").css;
  context.fill(along);
  context.fill(across);
}

/**
 * @param {Context} context
 * @param {Arrow[]} arrows
 * @param {string} ink
 * @param {number} thickness
 */
function paintArrows(context, arrows, ink, thickness) {
  const { css } = colour(ink);
  Object.assign(context, { strokeStyle: css, fillStyle: css, lineWidth: thickness });
  const size = 3.5 + 2.5 * thickness;
  for (const arrow of arrows) {
    const [[x0, y0], [x, y]] = clipped(arrow, context.canvas.width);
    const angle = Math.atan2(y - y0, x - x0);
    context.beginPath();
    context.moveTo(x0, y0);
    context.lineTo(x - (size / 2) * Math.cos(angle), y - (size / 2) * Math.sin(angle));
    context.stroke();
    context.beginPath();
    context.moveTo(x, y);
    for (const side of [-0.4, 0.4])
      context.lineTo(x - size * Math.cos(angle + side), y - size * Math.sin(angle + side));
    context.fill();
  }
}

/**
 * A canvas drops a line whose ends are very far away.
 * @param {Arrow} arrow
 * @param {number} width
 * @returns {Point[]}
 */
function clipped({ from, to }, width) {
  return [from, to].map(([x, y]) => {
    const near = Math.max(-50, Math.min(x, width + 50));
    return near === x || from[0] === to[0] ? [x, y] : [near, y + ((near - x) * (to[1] - from[1])) / (to[0] - from[0])];
  });
}

/**
 * @param {Context} context
 * @param {Box[]} visits
 */
function paintRare(context, visits) {
  const marks = new Path2D();
  for (const { left, y, height } of visits) {
    const x = Math.round(left) + 0.5;
    marks.rect(x - 0.5, y, 1, inner({ height }));
    marks.moveTo(x - 3.5, y);
    marks.lineTo(x + 3.5, y);
    marks.lineTo(x, y + 5);
  }
  context.fillStyle = colour("text").css;
  context.fill(marks);
}
