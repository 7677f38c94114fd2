/** The Network Information API. Only Chromium has it, and only on phones and ChromeOS does it have a `type`. */
interface NetworkInformation {
  saveData?: boolean;
  type?: string;
  effectiveType?: string;
}

const SLOW = ['slow-2g', '2g', '3g'];

/** False where the browser does not tell. */
export function isSlowOrMetered(): boolean {
  const {
    saveData,
    type,
    effectiveType = '',
  } = (navigator as { connection?: NetworkInformation }).connection ?? {};
  return saveData === true || type === 'cellular' || SLOW.includes(effectiveType);
}
