/** A script of its own, which only a browser without our curves loads. */

import { addCurves } from './noble-curves.ts';

addCurves(crypto.subtle);
