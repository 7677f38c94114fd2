/**
 * Takes the place, time, camera and thumbnail out of a photo. It copies the parts that hold the picture, and leaves
 * all others out. Drawing the picture anew would cost quality, and Tor Browser gives a page only noise from a canvas.
 */
import { type Bytes, viewOf } from '../base/bytes.ts';

const WINDOW_BYTES = 1 << 20;
/** No real photo has more parts. */
const MAX_PARTS = 20_000;

/** Gives nothing unless the file is a well-formed JPEG, PNG or WebP. */
export async function withoutMetadata(file: Blob): Promise<Blob | undefined> {
  const start = ascii(await read(file, 0, 12));
  try {
    if (start.startsWith('\xff\xd8\xff')) return new Blob(await jpegParts(file), { type: 'image/jpeg' });
    if (start.startsWith('\x89PNG\r\n\x1a\n')) return new Blob(await pngParts(file), { type: 'image/png' });
    if (start.startsWith('RIFF') && start.endsWith('WEBP'))
      return new Blob(await webpParts(file), { type: 'image/webp' });
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  return undefined;
}

const read = async (file: Blob, at: number, length: number): Promise<Bytes> =>
  new Uint8Array(await file.slice(at, at + length).arrayBuffer());

const ascii = (bytes: Bytes) => String.fromCharCode(...bytes);

const JPEG = { scan: 0xda, end: 0xd9, exif: 0xe1, fill: 0xff };
/** Without it, some pictures get wrong colours. A colour profile is left out, because it can name a device. */
const COLOUR_SEGMENT = /^\xee..Adobe/s;

/** ITU-T T.81, annex B. What follows the end of the picture, such as a motion photo's video, is left out too. */
async function jpegParts(file: Blob): Promise<(Blob | Bytes)[]> {
  const parts: (Blob | Bytes)[] = [file.slice(0, 2)];
  for (let at = 2, count = 0; count < MAX_PARTS; count++) {
    const head = await read(file, at, 16);
    const marker = head[1] ?? 0;
    if (head[0] !== 0xff) break;
    if (marker === JPEG.end) return [...parts, file.slice(at, at + 2)];
    let end = marker === JPEG.fill ? at + 1 : at + 2 + viewOf(head).getUint16(2);
    if (marker === JPEG.scan) end = await endOfScan(file, end);
    const isPicture = marker < 0xe0 || COLOUR_SEGMENT.test(ascii(head.subarray(1)));
    if (isPicture) parts.push(file.slice(at, end));
    else if (marker === JPEG.exif) parts.push(orientationIn(await read(file, at + 10, end - at - 10)));
    at = end;
  }
  throw new RangeError('The JPEG is malformed');
}

/** Within a scan, 0xff is followed only by zero or by a restart marker. */
async function endOfScan(file: Blob, from: number): Promise<number> {
  for (let at = from; at < file.size; at += WINDOW_BYTES) {
    const bytes = await read(file, at, WINDOW_BYTES + 1);
    for (let i = bytes.indexOf(0xff); i >= 0; i = bytes.indexOf(0xff, i + 1)) {
      const next = bytes[i + 1] ?? 0;
      if (next !== 0 && (next & 0xf8) !== 0xd0) return at + i;
    }
  }
  throw new RangeError('The JPEG has no end');
}

const ORIENTATION = 0x0112;

/** An Exif segment with nothing but the orientation, without which a phone's photo lies on its side (CIPA DC-008). */
function orientationIn(tiff: Bytes): Bytes {
  const [view, order] = [viewOf(tiff), ascii(tiff.subarray(0, 2))];
  const isLittle = order === 'II';
  if (tiff.length < 8 || (!isLittle && order !== 'MM')) return new Uint8Array();
  const directory = view.getUint32(4, isLittle);
  const count = directory + 2 <= tiff.length ? view.getUint16(directory, isLittle) : 0;
  for (let i = 0, at = directory + 2; i < count && at + 12 <= tiff.length; i++, at += 12) {
    if (view.getUint16(at, isLittle) !== ORIENTATION) continue;
    const turn = String.fromCharCode(view.getUint16(at + 8, isLittle) & 0xf);
    const segment = `\xff\xe1\0\x22Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0${turn}\0\0\0\0\0\0`;
    return Uint8Array.from(segment, (char) => char.charCodeAt(0));
  }
  return new Uint8Array();
}

const PNG_PICTURE = /^(?:IHDR|PLTE|IDAT|IEND|tRNS|gAMA|cHRM|sRGB|cICP|acTL|fcTL|fdAT)$/;

/** https://www.w3.org/TR/png-3/, section 5.3. */
async function pngParts(file: Blob): Promise<Blob[]> {
  const parts = [file.slice(0, 8)];
  for (let at = 8, count = 0; count < MAX_PARTS; count++) {
    const head = await read(file, at, 8);
    const [type, end] = [ascii(head.subarray(4)), at + 12 + viewOf(head).getUint32(0)];
    if (PNG_PICTURE.test(type)) parts.push(file.slice(at, end));
    if (type === 'IEND') return parts;
    at = end;
  }
  throw new RangeError('The PNG is malformed');
}

const WEBP_PICTURE = /^(?:VP8 |VP8L|ALPH|ANIM|ANMF)$/;
/** Of the flags in `VP8X`, those for transparency and animation. The others announce what is left out. */
const WEBP_FLAGS = 0b1_0010;

/** RFC 9649 section 2. */
async function webpParts(file: Blob): Promise<(Blob | Bytes)[]> {
  const header = await read(file, 0, 12);
  const last = 8 + viewOf(header).getUint32(4, true);
  const parts: Blob[] = [];
  for (let at = 12, count = 0; at < last; count++) {
    const head = await read(file, at, 18);
    const [type, length] = [ascii(head.subarray(0, 4)), viewOf(head).getUint32(4, true)];
    const end = at + 8 + length + (length % 2);
    if (end > file.size || count === MAX_PARTS) throw new RangeError('The WebP is malformed');
    if (type === 'VP8X') parts.push(new Blob([head.with(8, (head[8] ?? 0) & WEBP_FLAGS)]));
    else if (WEBP_PICTURE.test(type)) parts.push(file.slice(at, end));
    at = end;
  }
  viewOf(header).setUint32(4, 4 + new Blob(parts).size, true);
  return [header, ...parts];
}
