import { MESSAGE_LIMITS } from '../base/limits.ts';

/** With one of these endings, a double click runs the file or opens it as a page, which can contact its sender. */
const RUNS =
  /\.(?:exe|com|scr|pif|msi|msix|appx|bat|cmd|ps1|vbs|vbe|js|jse|wsf|hta|cpl|reg|jar|lnk|url|scf|library-ms|search-ms|chm|app|command|webloc|desktop|sh|apk|x?html?|mht|mhtml|svgz?)$/i;

/** Keeps the end, which says what kind of file it is. */
export const shortName = (name: string): string => name.slice(-MESSAGE_LIMITS.fileNameLength);

/**
 * The name under which a stranger's file is shown and saved. It has no path and no invisible character, such as one
 * that turns its ending round.
 */
export function safeName(name: string): string {
  const plain = name.replace(/[^\p{L}\p{M}\p{N} .()+,-]/gu, '_').replace(/^[ .-]+|[ .]+$/g, '') || 'file';
  return RUNS.test(plain) ? `${plain}.download` : plain;
}
