// What the buttons do.

import { ask, backOff, locate, pause } from "./api.js";
import { frameOf, prepared } from "./photos.js";
import { part, say, showAnswer, showPicture, showStale, showStart, showVenue } from "./screen.js";

const PHOTO_TRIES = 20;
const FRAME_MS = 150;
/** Signs that are older than this no longer fit what the live camera shows. */
const STALE_MS = 3000;
const NEEDS_HTTPS = "The live camera needs HTTPS, which this server does not offer.";
const CAMERA_FAULTS = {
  NotAllowedError: "This page may not use the camera. Allow it in the browser’s settings, or take a photo.",
  NotFoundError: "This device has no camera. Choose a photo.",
};

const video = part("video");
const sayWaiting = () => say("working", "Waiting for your turn…", "Many people are asking just now.");
let latest = null;

/** Ends what was going on, and returns a function that tells whether the new thing is still wanted. */
function begin() {
  const mine = (latest = {});
  stop(video.srcObject);
  video.srcObject = null;
  return () => latest === mine;
}

function stop(stream) {
  stream?.getTracks().forEach((track) => track.stop());
}

async function locatePhoto(file, mostBytes) {
  const wanted = begin();
  showPicture(null);
  say("working", "Finding your place…");
  const { picture, uploads } = await prepared(file, mostBytes);
  if (wanted()) showPicture(picture);
  for (let refusals = 0; ; ) {
    const answer = await locate(uploads[0], null, wanted);
    if (!wanted()) return;
    if (answer.status === 429 && ++refusals < PHOTO_TRIES) {
      sayWaiting();
      await backOff(refusals);
    } else if ([413, 415].includes(answer.status) && uploads.length > 1) {
      uploads.shift();
    } else {
      return showAnswer(answer);
    }
  }
}

async function runCamera() {
  const wanted = begin();
  showStart();
  if (!isSecureContext) return say("unknown", "No live camera", `${NEEDS_HTTPS} Take a photo.`);
  say("working", "Starting the camera…");
  try {
    const stream = await navigator.mediaDevices.getUserMedia({
      video: { facingMode: "environment", width: { ideal: 1280 }, height: { ideal: 960 } },
    });
    if (!wanted()) return stop(stream);
    video.srcObject = stream;
    stream.getVideoTracks()[0].onended = endCamera;
    video.hidden = false;
    await video.play();
  } catch (error) {
    if (!wanted()) return;
    endCamera();
    return say("failed", "No live camera", CAMERA_FAULTS[error.name] ?? "The camera did not start. Take a photo.");
  }
  if (!wanted()) return;
  showPicture(video);
  say("working", "Finding your place…");
  await followCamera(wanted);
}

async function followCamera(wanted) {
  let [memory, shape, refusals, stale] = [null, null, 0, null];
  const shapeNow = () => `${video.videoWidth} ${video.videoHeight}`;
  while (wanted()) {
    const soonest = pause(FRAME_MS);
    // A phone that is turned gives other frames, of which nothing is known yet.
    if (shape !== shapeNow()) [memory, shape] = [null, shapeNow()];
    const frame = !document.hidden && video.videoWidth && (await frameOf(video));
    const answer = frame && (await locate(frame, memory, wanted));
    if (!wanted()) break;
    if (answer && answer.status !== 429 && shape === shapeNow()) {
      clearTimeout(stale);
      if (answer.status === 401) endCamera();
      showAnswer(answer);
      memory = answer.status === 400 ? null : (answer.memory ?? memory);
      stale = setTimeout(() => wanted() && showStale(), STALE_MS);
    }
    if (answer?.status === 429 && !stale) sayWaiting();
    refusals = !answer || answer.status === 200 ? 0 : refusals + 1;
    // A phone that came straight back would take the place that it has just left, and the others would never get in.
    await (refusals ? backOff(refusals) : Promise.all([soonest, pause(1000 * (answer?.waited ?? 0))]));
  }
}

function endCamera() {
  begin();
  showStart();
}

async function start() {
  // Scanning a newer code into this tab changes only the token.
  addEventListener("hashchange", () => location.reload());
  const venue = await ask("api/venue");
  if (venue.status !== 200) return say("failed", "The venue cannot be shown", venue.message);
  await showVenue(venue);
  for (const [button, input] of [[part("take"), part("taken")], [part("choose"), part("chosen")]]) {
    button.onclick = () => {
      if (video.srcObject) endCamera();
      // The same file can then be chosen twice.
      input.value = "";
      input.click();
    };
    input.onchange = () => input.files[0] && locatePhoto(input.files[0], venue.upload_bytes);
  }
  part("live").onclick = () => (video.srcObject ? endCamera() : runCamera());
  video.onresize = () => video.srcObject && showPicture(video);
  for (const id of ["take", "live", "choose"]) part(id).disabled = false;
  if (!isSecureContext) {
    part("live").classList.add("unavailable");
    part("note").append(` ${NEEDS_HTTPS}`);
  }
}

start();
