import { LINK_LIMITS } from '../../../shared/base/limits.ts';
import { Failure } from '../../base/failure.ts';

/** The longer side in pixels. The first that gives a small enough file is used, and any picture fits at the last. */
const SIDES = [320, 240, 180, 128, 96, 64];

/** Draws a picture anew as a small PNG. That also drops its metadata, such as the place where a photo was taken. */
export async function logoFrom(file: File): Promise<string> {
  if (file.size > LINK_LIMITS.logoFileBytes) throw new Failure('logo_unreadable');
  const image = new Image();
  try {
    // The page's content security policy allows no blob as a picture.
    image.src = await dataUrlOf(file);
    await image.decode();
    for (const side of SIDES) {
      const logo = drawn(image, side);
      if (logo.length <= LINK_LIMITS.logoLength) return logo;
    }
  } catch (cause) {
    throw new Failure('logo_unreadable', { cause });
  }
  throw new Failure('logo_unreadable');
}

const dataUrlOf = (file: File) =>
  new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });

function drawn(image: HTMLImageElement, side: number): string {
  const scale = side / Math.max(image.width, image.height);
  const canvas = document.createElement('canvas');
  canvas.width = Math.ceil(image.width * scale);
  canvas.height = Math.ceil(image.height * scale);
  const context = canvas.getContext('2d') as CanvasRenderingContext2D;
  context.imageSmoothingQuality = 'high';
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL('image/png');
}
