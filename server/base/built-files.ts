import { fileURLToPath } from 'node:url';

/** Tests run the sources, and everything else runs from `dist/`. */
const DIST = new URL(import.meta.url.endsWith('.ts') ? '../../dist/' : '../../', import.meta.url);

/** The full path of something that `npm run build` makes. */
export const builtPath = (path: string): string => fileURLToPath(new URL(path, DIST));
