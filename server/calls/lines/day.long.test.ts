import { testDays } from './testing/days.ts';

testDays(1, [1984, 101, 7, 42, 2027]);
