// A canvas drops EXIF. The entries that give the focal length are carried over; the place and the time stay behind.

const EXIF_POINTER = 0x8769;
const [WIDTH, HEIGHT] = [0xa002, 0xa003];
// The focal length, the sensor's resolution and its unit, the 35 mm equivalent, and the size as taken.
const KEPT = [0x920a, 0xa20e, 0xa210, 0xa405, WIDTH, HEIGHT];
const [SHORT, LONG, RATIONAL] = [3, 4, 5];
const APP1 = 0xffe1;
const START_OF_SCAN = 0xffda;
const EXIF_MARK = 0x45786966;
const HEAD_BYTES = 1 << 20;

/** A JPEG's kept entries as a Map of tag to [type, value, denominator], or null for any other kind of file. */
export async function readOptics(file) {
  const view = new DataView(await file.slice(0, HEAD_BYTES).arrayBuffer());
  if (view.byteLength < 2 || view.getUint16(0) !== 0xffd8) return null;
  try {
    for (let at = 2; view.getUint16(at) !== START_OF_SCAN; at += 2 + view.getUint16(at + 2)) {
      if (view.getUint16(at) === APP1 && view.getUint32(at + 4) === EXIF_MARK) {
        const tiff = new DataView(view.buffer, at + 10);
        const little = tiff.getUint8(0) === 0x49;
        const pointer = entries(tiff, tiff.getUint32(4, little), little, [EXIF_POINTER]).get(EXIF_POINTER);
        return pointer ? entries(tiff, pointer[1], little, KEPT) : new Map();
      }
    }
  } catch (error) {
    // Damaged EXIF points past the end. The server then estimates the focal length.
    if (!(error instanceof RangeError)) throw error;
  }
  return new Map();
}

function entries(tiff, start, little, tags) {
  const found = new Map();
  for (let index = 0; index < tiff.getUint16(start, little); index++) {
    const at = start + 2 + 12 * index;
    const [tag, type] = [tiff.getUint16(at, little), tiff.getUint16(at + 2, little)];
    if (!tags.includes(tag)) continue;
    const value = type === SHORT ? tiff.getUint16(at + 8, little) : tiff.getUint32(at + 8, little);
    if (type === RATIONAL) found.set(tag, [type, tiff.getUint32(value, little), tiff.getUint32(value + 4, little)]);
    else if (type === SHORT || type === LONG) found.set(tag, [type, value]);
  }
  return found;
}

/** The JPEG with these entries. `width` and `height` are those of the photo that they were read from. */
export function withOptics(jpeg, optics, width, height) {
  if (!optics?.size) return jpeg;
  const sized = optics.get(WIDTH)?.[1] && optics.get(HEIGHT)?.[1];
  const size = sized ? [] : [[WIDTH, [LONG, width]], [HEIGHT, [LONG, height]]];
  const listed = [...new Map([...optics, ...size])].sort(([a], [b]) => a - b);
  const exifStart = 26;
  const fractionsStart = exifStart + 6 + 12 * listed.length;
  const tiff = new DataView(new ArrayBuffer(fractionsStart + 8 * listed.length));
  const put = (at, ...words) => words.forEach((word, index) => tiff.setUint32(at + 4 * index, word));
  // A big-endian header, and a first directory with nothing but the pointer.
  put(0, 0x4d4d002a, 8);
  tiff.setUint16(8, 1);
  put(10, EXIF_POINTER * 0x10000 + LONG, 1, exifStart);
  tiff.setUint16(exifStart, listed.length);
  listed.forEach(([tag, [type, value, denominator]], index) => {
    const fraction = fractionsStart + 8 * index;
    const field = { [SHORT]: value * 0x10000, [LONG]: value, [RATIONAL]: fraction }[type];
    put(exifStart + 2 + 12 * index, tag * 0x10000 + type, 1, field);
    if (type === RATIONAL) put(fraction, value, denominator);
  });
  const marker = new DataView(new ArrayBuffer(10));
  marker.setUint16(0, APP1);
  marker.setUint16(2, 8 + tiff.byteLength);
  marker.setUint32(4, EXIF_MARK);
  return new Blob([jpeg.slice(0, 2), marker, tiff, jpeg.slice(2)], { type: "image/jpeg" });
}
