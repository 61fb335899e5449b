// What both canvases draw with. Lengths are in CSS pixels.

const style = getComputedStyle(document.documentElement);
export const colour = (name) => style.getPropertyValue(`--${name}`).trim();
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

export function lengthText(metres) {
  if (metres < 0.995) return `${Math.max(1, Math.round(metres * 100))} cm`;
  return `${metres.toFixed(metres < 9.95 ? 1 : 0)} m`;
}

/** Clears the canvas, and gives it as many pixels as the screen has there. */
export function freshPen(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  [canvas.width, canvas.height] = [width, height].map((length) => Math.round(length * devicePixelRatio));
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { lineJoin: "round", lineCap: "round", textBaseline: "middle" });
  return { pen, width, height };
}

export function paint(pen, { fill, stroke, width = 1 }) {
  if (fill) Object.assign(pen, { fillStyle: fill }).fill();
  if (stroke) Object.assign(pen, { strokeStyle: stroke, lineWidth: width }).stroke();
}

export function polygon(pen, points, look) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.closePath();
  paint(pen, look);
}

export function disc(pen, [x, y], radius, look) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  paint(pen, look);
}

/** Lays out labels inside a canvas, each clear of those before it. */
export class Labels {
  constructor({ pen, width, height }, size) {
    Object.assign(this, { pen, width, height, size, taken: [] });
  }

  keepClear(points, margin = 0) {
    const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
    const [x, y] = [Math.min(...xs) - margin, Math.min(...ys) - margin];
    this.taken.push({ x, y, w: Math.max(...xs) + margin - x, h: Math.max(...ys) + margin - y });
  }

  /** The label with its centre as near to `place` as there is room, within `reach`. Null if there is none. */
  placed(text, remark, place, reach) {
    const { pen, size } = this;
    pen.font = this.font = `600 ${size}px system-ui, sans-serif`;
    const remarkWidth = remark ? pen.measureText(remark).width + size / 2 : 0;
    const letters = [...text].slice(0, 80);
    const room = Math.min(this.width - 2 * size, 20 * size) - remarkWidth;
    for (let count = letters.length; count && pen.measureText(text).width > room; count--) {
      text = `${letters.slice(0, count - 1).join("")}…`;
    }
    const [w, h] = [pen.measureText(text).width + remarkWidth + 1.2 * size, 1.9 * size];
    for (let away = 0; away <= reach; away += 6) {
      for (const [right, down] of [[0, -1], [0, 1], [1, 0], [-1, 0], [1, -1], [-1, -1]]) {
        const x = clamp(place[0] + right * away - w / 2, 3, this.width - w - 3);
        const y = clamp(place[1] + down * away - h / 2, 3, this.height - h - 3);
        if (this.taken.every((o) => x > o.x + o.w + 2 || o.x > x + w + 2 || y > o.y + o.h + 2 || o.y > y + h + 2)) {
          const label = { x, y, w, h, text, remark, remarkWidth };
          this.taken.push(label);
          return label;
        }
      }
    }
    return null;
  }

  draw({ x, y, w, h, text, remark, remarkWidth }, { ink, remarkInk, ...look }) {
    const { pen, size } = this;
    pen.beginPath();
    (pen.roundRect ?? pen.rect).call(pen, x, y, w, h, size / 2);
    paint(pen, look);
    Object.assign(pen, { font: this.font, fillStyle: ink }).fillText(text, x + 0.6 * size, y + h / 2 + 0.5);
    if (remark) {
      pen.fillStyle = remarkInk;
      pen.fillText(remark, x + w - remarkWidth - 0.1 * size, y + h / 2 + 0.5);
    }
  }
}
