import { createWebCryptoOpener } from './open.ts';
import { testOpener } from './testing/conformance.ts';

testOpener(createWebCryptoOpener);
