// The venue from above, with x to the right and y up the screen.

import { Labels, colour, disc, freshPen, lengthText, paint, polygon } from "./drawing.js";
import { signColour, signsInView } from "./signs.js";
import { column, minus, plus } from "./vectors.js";

const MARGIN = 10;
const FOOT = 16;
const WEDGE = 46;
/** In a plane, 95% of a normal distribution lies within this many standard deviations. */
const SIGMAS = 2.45;

/** `floor` is the image of `venue.floor`. With `close`, the map is about the visitor and not the whole venue. */
export function drawMap(canvas, venue, floor, answer, close) {
  const sheet = freshPen(canvas);
  const { pen, width, height } = sheet;
  const [low, high] = venue.floor.bounds;
  const eye = answer && column(answer.venue_from_camera, 3).slice(0, 2);
  const shown = [low, high, ...(eye ? [eye] : [])];
  const [least, most] = [Math.min, Math.max].map((pick) => [0, 1].map((axis) => pick(...shown.map((p) => p[axis]))));
  const extent = minus(most, least);
  let scale = Math.min((width - 2 * MARGIN) / extent[0], (height - 2 * MARGIN - FOOT) / extent[1]);
  let centre = plus(least, extent, 0.5);
  if (eye && close) [scale, centre] = [Math.max(2.5 * scale, Math.min(width, height) / 20), eye];
  const at = ([x, y]) => [width / 2 + scale * (x - centre[0]), (height - FOOT) / 2 - scale * (y - centre[1])];
  const inside = ([x, y]) => x >= 0 && x <= width && y >= 0 && y <= height;

  pen.imageSmoothingEnabled = scale * (high[0] - low[0]) * devicePixelRatio < floor.width;
  pen.drawImage(floor, ...at([low[0], high[1]]), ...minus(high, low).map((length) => scale * length));
  for (const { name, outline } of venue.zones) {
    const look = name === answer?.zone ? { fill: "#5fd38d22", stroke: colour("good") } : { stroke: "#949db088" };
    pen.setLineDash([4, 4]);
    polygon(pen, outline.map(at), look);
  }
  pen.setLineDash([]);
  if (answer) drawViewAndDoubt(pen, answer, at(eye), scale);

  const labels = new Labels(sheet, 10.5);
  const names = [];
  venue.landmarks.forEach(({ name, corners }, index) => {
    const place = at(plus(corners[0], minus(corners[7], corners[0]), 0.5));
    const seen = answer?.landmarks.some((each) => each.index === index);
    const diamond = [[0, -6], [6, 0], [0, 6], [-6, 0]].map((step) => plus(place, step));
    polygon(pen, diamond, { fill: colour(seen ? "good" : "text"), stroke: colour("canvas"), width: 1.5 });
    labels.keepClear(diamond);
    names.push([name, place, colour("text")]);
  });
  if (answer) {
    signsInView(venue, answer).forEach(({ text, towards }, index) => {
      if (!towards) return;
      disc(pen, at(towards), 4, { fill: signColour(index), stroke: colour("canvas"), width: 1.5 });
      labels.keepClear([at(towards)], 4);
      names.push([text, at(towards), signColour(index)]);
    });
    disc(pen, at(eye), 5.5, { fill: colour("accent"), stroke: "#fff", width: 2 });
    labels.keepClear([at(eye)], 10);
  }
  drawScale(sheet, scale, labels);
  for (const { name, outline } of venue.zones) {
    const points = outline.map(at);
    const top = Math.min(...points.map(([, y]) => y));
    const highest = points.filter(([, y]) => y < top + 1);
    const middle = highest.reduce((sum, [x]) => sum + x, 0) / highest.length;
    names.push([name, [middle, top + 12], colour(name === answer?.zone ? "good" : "muted")]);
  }
  for (const [text, place, ink] of names) {
    const label = inside(place) && labels.placed(text, null, place, 30);
    if (label) labels.draw(label, { fill: "#111318a0", ink });
  }
}

function drawViewAndDoubt(pen, { venue_from_camera: pose, position_covariance: covariance, K, size }, place, scale) {
  // A phone that looks straight down faces where the top of its picture is.
  const [down, forward] = [column(pose, 1), column(pose, 2)];
  const facing = Math.abs(forward[2]) > 0.96 ? down.map((value) => value * Math.sign(forward[2])) : forward;
  const heading = Math.atan2(-facing[1], facing[0]);
  const half = Math.atan(size[0] / 2 / K[0][0]);
  const glow = pen.createRadialGradient(...place, 0, ...place, WEDGE);
  glow.addColorStop(0, `${colour("accent")}ee`);
  glow.addColorStop(1, `${colour("accent")}11`);
  pen.beginPath();
  pen.moveTo(...place);
  pen.arc(...place, WEDGE, heading - half, heading + half);
  paint(pen, { fill: glow });

  const [[xx, xy], [, yy]] = covariance;
  const spread = Math.hypot((xx - yy) / 2, xy);
  const radii = [spread, -spread].map((each) => SIGMAS * scale * Math.sqrt(Math.max((xx + yy) / 2 + each, 0)));
  pen.beginPath();
  pen.ellipse(...place, ...radii, -Math.atan2(2 * xy, xx - yy) / 2, 0, 2 * Math.PI);
  paint(pen, { fill: `${colour("accent")}44`, stroke: colour("accent") });
}

function drawScale({ pen, height }, scale, labels) {
  const most = 70 / scale;
  const power = 10 ** Math.floor(Math.log10(most));
  const metres = power * ([5, 2].find((factor) => factor * power <= most) ?? 1);
  const ends = [[MARGIN + 2, height - 13], [MARGIN + 2 + scale * metres, height - 13]];
  polygon(pen, ends, { stroke: colour("muted"), width: 2 });
  Object.assign(pen, { font: "11px system-ui, sans-serif", fillStyle: colour("muted") });
  pen.fillText(lengthText(metres).replace(".0", ""), ...plus(ends[1], [6, 0]));
  labels.keepClear([ends[0], plus(ends[1], [36, 0])], 5);
}
