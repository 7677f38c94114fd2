/** The tabs share a screen with the dialler: see "Scripting the page" in `docs/protocol.md`. */
export const shell = {
  tabs: 'Screens',
  phone: 'Phone',
  ongoing: 'Your call',
  back: 'Show',
  newText: 'New text',
  transfer: 'Transfer asked',
};
