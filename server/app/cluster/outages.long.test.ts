// The same tests, with the cases that wait for a deadline.
import './outages.test.ts';
