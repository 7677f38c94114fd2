import type { Locator } from '@playwright/test';

const MAX_TABS = 80;

/** The key that moves the focus towards an element, unless it is there. */
function keyTowards(element: Element): string | undefined {
  const focused = document.activeElement ?? document.body;
  if (focused === element) return undefined;
  return focused.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_PRECEDING ? 'Shift+Tab' : 'Tab';
}

/** Reaches a control with the Tab key alone, and presses `key` on it. */
export async function byKeyboard(control: Locator, key = 'Enter'): Promise<void> {
  const { keyboard } = control.page();
  const element = await control.elementHandle();
  for (let tabs = 0; tabs < MAX_TABS; tabs++) {
    const move = await element?.evaluate(keyTowards);
    await keyboard.press(move ?? key);
    if (!move) return;
  }
  throw new Error(`The Tab key does not reach ${control}`);
}
