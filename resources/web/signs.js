// The landmarks' boxes and their signs, in perspective over the picture. Points are in the venue's frame, in metres.

import { Labels, colour, disc, freshPen, lengthText, polygon } from "./drawing.js";
import { column, cross, dot, minus, plus, unit } from "./vectors.js";

const UP = [0, 0, 1];
const NEAR = 0.02;
const LIGHT = unit([0.3, 0.5, 1]);
// Along the arrow and across it, anticlockwise from above, for a length of 1.
const ARROW = [[0, -0.1], [0.58, -0.1], [0.58, -0.27], [1, 0], [0.58, 0.27], [0.58, 0.1], [0, 0.1]];
const THICKNESS = 0.09;
const HUES = [38, 145, 320, 190, 265, 8];
const SHADOW = "#000a";

export const signColour = (index, lightness = 64) => `hsl(${HUES[index % HUES.length]} 90% ${lightness}%)`;

/** The signs of the landmarks in view, each with the `distance` from the visitor to its place, seen from above. */
export function signsInView(venue, answer) {
  const eye = column(answer.venue_from_camera, 3);
  return answer.landmarks.flatMap(({ index }) => {
    const { corners, signs } = venue.landmarks[index];
    return signs.map((sign) => ({
      ...sign,
      anchor: corners[sign.corner],
      distance: sign.towards && lengthText(Math.hypot(...minus(sign.towards, eye).slice(0, 2))),
    }));
  });
}

/** `picture` is a canvas, which is drawn, a video, which shows through, or null. `answer` is a position or null. */
export function drawPicture(canvas, picture, venue, answer) {
  const sheet = freshPen(canvas);
  const [width, height] = answer?.size ?? [picture?.width, picture?.height];
  const scale = Math.min(sheet.width / width, sheet.height / height);
  const corner = [(sheet.width - scale * width) / 2, (sheet.height - scale * height) / 2];
  if (picture instanceof HTMLCanvasElement) {
    sheet.pen.imageSmoothingQuality = "high";
    sheet.pen.drawImage(picture, ...corner, scale * width, scale * height);
  }
  if (!answer) return;
  const view = viewOf(answer, scale, corner);
  const labels = new Labels(sheet, 13);
  for (const { index } of answer.landmarks) {
    const ends = drawBox(sheet.pen, view, venue.landmarks[index].corners);
    // Labels keep off a landmark unless it leaves them no room.
    const heights = ends.map(([, y]) => y);
    if (Math.max(...heights) - Math.min(...heights) < sheet.height / 2) labels.keepClear(ends);
  }
  drawSigns(sheet, view, labels, signsInView(venue, answer));
}

function viewOf({ venue_from_camera: pose, K }, scale, corner) {
  const [right, down, forward, eye] = [0, 1, 2, 3].map((index) => column(pose, index));
  const depth = (point) => dot(minus(point, eye), forward);
  const project = (point) =>
    [right, down].map((axis, index) => {
      const pixel = (K[index][index] * dot(minus(point, eye), axis)) / depth(point) + K[index][2];
      return corner[index] + scale * (pixel + 0.5);
    });
  return { eye, depth, project, focal: scale * K[0][0] };
}

/** Returns the ends of the lines that it drew. */
function drawBox(pen, view, corners) {
  const edges = corners.flatMap((start, index) =>
    [1, 2, 4].filter((bit) => !(index & bit)).map((bit) => [start, corners[index | bit]]),
  );
  const lines = edges.flatMap((edge) => {
    const [near, far] = edge.sort((a, b) => view.depth(a) - view.depth(b));
    const [from, to] = [near, far].map(view.depth);
    if (to <= NEAR) return [];
    return [[from < NEAR ? plus(near, minus(far, near), (NEAR - from) / (to - from)) : near, far].map(view.project)];
  });
  for (const look of [{ stroke: "#0006", width: 3.5 }, { stroke: colour("accent"), width: 1.75 }]) {
    for (const line of lines) polygon(pen, line, look);
  }
  return lines.flat();
}

/** A post rises from each sign's corner. Signs that share a corner stand one above the other, as on a signpost. */
function drawSigns(sheet, view, labels, signs) {
  const { pen } = sheet;
  const storeys = new Map();
  const posts = signs.flatMap((sign, index) => {
    const depth = view.depth(sign.anchor);
    if (depth < 2 * NEAR) return [];
    const storey = storeys.get(sign.anchor) ?? 0;
    storeys.set(sign.anchor, storey + 1);
    // The same size on the screen from any distance, so that it can be read.
    const length = depth * Math.min((0.2 * Math.min(sheet.width, 1.4 * sheet.height)) / view.focal, 0.4);
    const top = plus(sign.anchor, UP, length * (0.25 + 0.5 * storey));
    if (view.depth(top) < length + NEAR) return [];
    return [{ sign, index, top, faces: sign.towards ? arrowFaces(top, sign.towards, length) : [] }];
  });
  for (const { sign, index, top } of posts) {
    const line = [sign.anchor, top].map(view.project);
    polygon(pen, line, { stroke: SHADOW, width: 4 });
    polygon(pen, line, { stroke: "#fff", width: 2 });
    disc(pen, line[0], 4, { fill: signColour(index), stroke: SHADOW, width: 1.5 });
    labels.keepClear([line[0]], 4);
  }
  const away = (point) => Math.hypot(...minus(point, view.eye));
  for (const { index, faces } of [...posts].sort((a, b) => away(b.top) - away(a.top))) {
    const seen = faces.filter(({ points, normal }) => dot(normal, minus(view.eye, points[0])) > 0);
    // The sides go from far to near, and the flat face, which nothing hides, comes last.
    const rank = ({ points }) => (points.length > 4 ? 0 : away(points[0]) + away(points[2]));
    for (const { points, normal } of seen.sort((a, b) => rank(b) - rank(a))) {
      const fill = signColour(index, 44 + 22 * dot(normal, LIGHT));
      polygon(pen, points.map(view.project), { fill, stroke: signColour(index, 18), width: 0.8 });
    }
    if (faces.length) labels.keepClear(faces.flatMap(({ points }) => points.map(view.project)));
  }
  // A label beside its arrow matters more than one beside its post.
  const placed = posts.sort((a, b) => b.faces.length - a.faces.length).flatMap(({ sign, index, top, faces }) => {
    const at = view.project(faces.length ? plus(top, minus(faces[0].points[3], top), 0.5) : top);
    const label = labels.placed(sign.text, sign.distance, [at[0], at[1] - 13], sheet.height);
    return label ? [{ label, at, tint: signColour(index) }] : [];
  });
  for (const { label, at, tint } of placed) {
    polygon(pen, [at, [label.x + label.w / 2, label.y + label.h / 2]], { stroke: tint, width: 1.25 });
  }
  for (const { label, tint } of placed) {
    labels.draw(label, { fill: "#111318f2", stroke: tint, width: 1.5, ink: "#fff", remarkInk: tint });
  }
}

/** The faces of a solid arrow from `tail` towards a place, each with its outward normal. The upper one is first. */
function arrowFaces(tail, towards, length) {
  const way = minus(towards, tail);
  if (!Math.hypot(...way)) return [];
  const along = unit(way);
  const across = unit(cross(Math.abs(along[2]) > 0.999 ? [1, 0, 0] : UP, along));
  const above = cross(along, across);
  const flat = ARROW.map(([a, b]) => plus(plus(tail, along, a * length), across, b * length));
  const [upper, lower] = [0.5, -0.5].map((side) => flat.map((point) => plus(point, above, side * THICKNESS * length)));
  const sides = upper.map((point, index) => {
    const next = (index + 1) % upper.length;
    const normal = unit(cross(minus(upper[next], point), above));
    return { points: [point, upper[next], lower[next], lower[index]], normal };
  });
  return [{ points: upper, normal: above }, { points: lower, normal: above.map((value) => -value) }, ...sides];
}
