import { test } from '../support/index.ts';
import { crashRepeatedly } from './crashes.ts';

test('a hundred kills during writes lose nothing that was acknowledged', ({ workspace }) =>
  crashRepeatedly(workspace, 100));
