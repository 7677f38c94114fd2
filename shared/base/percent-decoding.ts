/**
 * Mail and chat programs percent-encode links, sometimes more than once. This decodes each ASCII character, however
 * often it was encoded. Unlike `decodeURIComponent`, it never throws.
 */
export const percentDecoded = (link: string): string =>
  link.replace(/%(?:25)*([2-7][\da-f])/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));
