/** This list replaces Playwright's own, so it repeats those of its entries that keep the network quiet. */
export const DISABLED_FEATURES = [
  ...['MediaRouter', 'OptimizationHints', 'NetworkTimeServiceQuerying', 'PreconnectToSearch', 'AimEnabled'],
  ...['HttpsUpgrades', 'HttpsFirstBalancedModeAutoEnable', 'DestroyProfileOnBrowserClose', 'PaintHolding'],
  // Each window would spend two seconds of CPU on an address bar that nobody sees.
  ...['WebUIOmniboxPopup', 'WebUIOmniboxAimPopup', 'WebUIOmniboxFullPopup', 'PreloadTopChromeWebUI'],
];
