import { accountText } from '../../text/account-text.ts';
import { fill, formatDate } from '../../text/text.ts';

const HOUR_SECONDS = 3600;

/** The options of a `select`, whose values are seconds. */
export const Periods = ({ hours }: { hours: number[] }) =>
  hours.map((length) => (
    <option key={length} value={length * HOUR_SECONDS}>
      {length > 24
        ? fill(accountText.links.inDays, { days: length / 24 })
        : fill(accountText.links.inHours, { hours: length })}
    </option>
  ));

/** For a time, in Unix seconds, that is at most a week away. */
export const formatSoon = (seconds: number): string =>
  formatDate(seconds * 1000, {
    ...(seconds * 1000 - Date.now() > 12 * HOUR_SECONDS * 1000 && { weekday: 'short', day: 'numeric' }),
    hour: 'numeric',
    minute: '2-digit',
  });
