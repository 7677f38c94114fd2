import { testDays } from './testing/days.ts';

testDays(0.1, [1984]);
