// What the page shows. All that comes from the server goes in as text.

import { lengthText } from "./drawing.js";
import { drawMap } from "./map.js";
import { drawPicture, signsInView } from "./signs.js";

/** In metres. A venue that is longer than this is first shown about the visitor. */
const LARGE_VENUE = 40;

export const part = (id) => document.getElementById(id);
const shown = { venue: null, floor: new Image(), picture: null, position: null, stale: false, close: false };

function redraw() {
  if (!shown.venue) return;
  drawPicture(part("picture"), shown.picture, shown.venue, shown.stale ? null : shown.position);
  drawMap(part("map"), shown.venue, shown.floor, shown.position, shown.close);
  part("zoom").textContent = shown.close ? "Whole venue" : "Zoom in";
}

export async function showVenue(venue) {
  shown.floor.src = venue.floor.picture;
  await shown.floor.decode();
  const [low, high] = venue.floor.bounds;
  Object.assign(shown, { venue, close: Math.max(high[0] - low[0], high[1] - low[1]) > LARGE_VENUE });
  document.title = part("venue").textContent = venue.name;
  const names = new Intl.ListFormat("en", { type: "disjunction" });
  part("wanted").textContent = names.format(venue.landmarks.map(({ name }) => name));
  part("zoom").onclick = () => {
    shown.close = !shown.close;
    redraw();
  };
  const sizes = new ResizeObserver(redraw);
  for (const id of ["picture", "map"]) sizes.observe(part(id));
  showStart();
}

export function showStart() {
  showPicture(null);
  part("welcome").hidden = false;
  say("waiting", "Where am I?", "Get a whole landmark into the picture. The map marks each with a diamond.");
}

/** A canvas, the video, or null. */
export function showPicture(picture) {
  shown.picture = picture;
  const live = picture === part("video");
  const [width, height] = live ? [picture.videoWidth, picture.videoHeight] : [picture?.width, picture?.height];
  part("stage").style.setProperty("--shape", width ? `${width} / ${height}` : null);
  part("video").hidden = part("live-badge").hidden = !live;
  part("live-text").textContent = live ? "Stop camera" : "Live camera";
  part("welcome").hidden = true;
  showPosition(null);
}

/** Anything but a position. The last one leaves the screen, since it may no longer hold. */
export function say(state, headline, detail = "") {
  showStatus(state, headline, detail);
  showPosition(null);
}

export function showAnswer(answer) {
  if (answer.status !== 200) return say("failed", "No position", answer.message ?? "The server refused the photo.");
  if (!answer.venue_from_camera) return say("unknown", "No position", answer.message);
  showStatus("located", answer.zone ?? "You are here", answer.message);
  part("voxel").textContent = answer.voxel.join(", ");
  part("sigma").textContent = lengthText(answer.position_sigma);
  showPosition(answer);
}

/** The live camera's last answer is old. The signs go, and the map stays. */
export function showStale() {
  if (!shown.position) return;
  shown.stale = true;
  showStatus("working", "Waiting for your turn…", "The map shows where you last were.");
  redraw();
}

function showStatus(state, headline, detail) {
  part("status").dataset.state = state;
  for (const [id, text] of Object.entries({ headline, detail })) {
    // A screen reader speaks again whatever is set again.
    if (part(id).textContent !== text) part(id).textContent = text;
  }
}

function showPosition(position) {
  Object.assign(shown, { position, stale: false });
  part("facts").hidden = part("zoom").hidden = !position;
  const items = (position ? signsInView(shown.venue, position) : []).map(({ text, distance }) =>
    Object.assign(document.createElement("li"), { textContent: distance ? `${text}, ${distance}` : text }),
  );
  part("signs").replaceChildren(...items);
  redraw();
}
