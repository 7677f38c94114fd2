/** Files on their way out of the browser, and into it. */
import { shortName } from '../../shared/files/names.ts';
import { withoutMetadata } from '../../shared/files/photos.ts';
import { Failure } from './failure.ts';

/** For the browser to begin its download. */
const SAVING_MS = 60_000;

export interface OutgoingFile {
  name: string;
  content: Blob;
  /** It is a photo, and its metadata has been taken out. */
  isCleaned: boolean;
}

/** A file can be moved or changed after it was chosen. */
export const reading = <T>(work: Promise<T>): Promise<T> =>
  work.catch((cause) => Promise.reject(new Failure('file_unreadable', { cause })));

export async function prepareFile(file: File): Promise<OutgoingFile> {
  const cleaned = await reading(withoutMetadata(file));
  // A camera names a photo by its time.
  if (cleaned) return { name: `photo.${cleaned.type.split('/')[1]}`, content: cleaned, isCleaned: true };
  return { name: shortName(file.name), content: file, isCleaned: false };
}

/** With this type, no browser shows the file as a page of this origin. */
export function saveFile(content: Blob, name: string): void {
  const href = URL.createObjectURL(new Blob([content], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), SAVING_MS);
}
