import type { MouseEvent } from 'react';

/**
 * For a button that begins or ends a call. The first half of a double click brings another call, or another
 * button, under the pointer, and the second half is not meant for that.
 */
export const singleClick = (action: () => unknown) => (event: MouseEvent) => {
  if (event.detail < 2) action();
};
