/** What a page and its service workers call things. A `tag` stands for one account in this browser. */

/** Each account that opts in has a worker of its own, so that no two share a subscription. */
export const wakeScope = (tag: string): string => `/wake/${tag}/`;
export const tagOfScope = (scope: string): string | undefined => /\/wake\/(\w+)\/$/.exec(scope)?.[1];

/** `/#wake=<tag>` opens that account. */
export const WAKE_PARAMETER = 'wake';

/** The Web Lock of the tab that takes the account's calls. */
export const activeTabLock = (tag: string): string => `sotto active tab ${tag}`;
