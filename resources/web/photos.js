// From a file or a video's frame to what is shown and what is sent.

import { readOptics, withOptics } from "./exif.js";

const PHOTO_SIDE = 1600;
const FRAME_SIDE = 1280;

function reduced(source, width, height, side) {
  const scale = Math.min(1, side / Math.max(width, height));
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [width, height].map((length) => Math.max(1, Math.round(length * scale)));
  const pen = canvas.getContext("2d");
  pen.imageSmoothingQuality = "high";
  pen.drawImage(source, 0, 0, canvas.width, canvas.height);
  return canvas;
}

const jpegOf = (canvas, quality) => new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", quality));

export function frameOf(video) {
  return jpegOf(reduced(video, video.videoWidth, video.videoHeight, FRAME_SIDE), 0.85);
}

/** The upright `picture`, null if the browser cannot decode the file, and the `uploads` to try in turn. */
export async function prepared(file, mostBytes) {
  const image = new Image();
  image.src = URL.createObjectURL(file);
  try {
    await image.decode();
    const [width, height] = [image.naturalWidth, image.naturalHeight];
    const picture = reduced(image, width, height, PHOTO_SIDE);
    const optics = await readOptics(file);
    const small = withOptics(await jpegOf(picture, 0.92), optics, width, height);
    // Only the server reads the EXIF of other formats than JPEG, so they go whole if it takes them.
    return { picture, uploads: optics || file.size > mostBytes ? [small] : [file, small] };
  } catch {
    return { picture: null, uploads: [file] };
  } finally {
    URL.revokeObjectURL(image.src);
  }
}
