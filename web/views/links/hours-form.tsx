import { useState } from 'react';
import { LINK_LIMITS } from '../../../shared/base/limits.ts';
import { ALWAYS_OPEN, type Hours, localTime, type Opening } from '../../../shared/links/hours.ts';
import type { Line } from '../../../shared/links/line.ts';
import type { LineSettings } from '../../features/links/line-settings.ts';
import { accountText } from '../../text/account-text.ts';
import { formatDate } from '../../text/text.ts';
import { Field } from '../common/fields.tsx';
import { AddButton, RemoveButton, Select } from './controls.tsx';
import { Editor } from './editor.tsx';

const MINUTE_MS = 60_000;
const OFFICE_HOURS: Opening = [9 * 60, 17 * 60];
const KINDS: Record<'closed' | 'allDay' | 'times', Opening[]> = {
  allDay: [[0, 0]],
  times: [OFFICE_HOURS],
  closed: [],
};

/** 1 January 2024 was a Monday. */
const nameOfDay = (weekday: number) => formatDate(new Date(2024, 0, 1 + weekday), { weekday: 'long' });

const timeOf = (minute: number) =>
  Number.isNaN(minute) ? '' : new Date(minute * MINUTE_MS).toISOString().slice(11, 16);

/** Holidays that have passed are left out. A line that has no hours yet is offered this browser's time zone. */
function draftOf(hours: Hours): Hours {
  const isUnset = JSON.stringify(hours) === JSON.stringify(ALWAYS_OPEN);
  const zone = isUnset ? new Intl.DateTimeFormat().resolvedOptions().timeZone : hours.zone;
  const today = localTime(zone, Date.now()).date;
  return { ...hours, zone, holidays: hours.holidays.filter((date) => date >= today).sort() };
}

export function HoursForm({ settings, line }: { settings: LineSettings; line: Line }) {
  const words = accountText.links.hours;
  return (
    <Editor
      load={() => settings.hoursOf(line).then(draftOf)}
      save={(hours) => settings.setHours(line, hours)}
      submit={words.save}
    >
      {({ zone, week, holidays }, change) => (
        <>
          <small>{words.lead}</small>
          <Select label={words.zone} value={zone} onChange={({ target }) => change({ zone: target.value })}>
            {[...new Set([zone, 'UTC', ...Intl.supportedValuesOf('timeZone')])].sort().map((name) => (
              <option key={name}>{name}</option>
            ))}
          </Select>
          {week.map((openings, weekday) => (
            <Day
              key={nameOfDay(weekday)}
              name={nameOfDay(weekday)}
              openings={openings}
              onChange={(next) => change({ week: week.with(weekday, next) })}
            />
          ))}
          <button
            type="button"
            className="button quiet adder"
            onClick={() => change({ week: Array(7).fill(week[0]) })}
          >
            {words.copy}
          </button>
          {holidays.map((date, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: a row has no state but its value, which is being typed
            <div className="fields" key={index}>
              <Field
                type="date"
                required
                max="9999-12-31"
                label={words.holiday}
                value={date}
                onChange={({ target }) => change({ holidays: holidays.with(index, target.value) })}
              />
              <RemoveButton
                label={words.removeHoliday}
                onClick={() => change({ holidays: holidays.toSpliced(index, 1) })}
              />
            </div>
          ))}
          {holidays.length < LINK_LIMITS.holidays && (
            <AddButton onClick={() => change({ holidays: [...holidays, ''] })}>{words.addHoliday}</AddButton>
          )}
        </>
      )}
    </Editor>
  );
}

function Day({
  name,
  openings,
  onChange,
}: {
  name: string;
  openings: Opening[];
  onChange(next: Opening[]): void;
}) {
  const words = accountText.links.hours;
  // Typing midnight into both fields must not take the fields away.
  const [isTyped, setTyped] = useState(false);
  const kind = openings.length === 0 ? 'closed' : String(openings) === '0,0' && !isTyped ? 'allDay' : 'times';
  const type = (index: number, opening: Opening) => {
    setTyped(true);
    onChange(openings.with(index, opening));
  };
  return (
    <fieldset className="weekday stack tight" aria-label={name}>
      <Select
        label={name}
        value={kind}
        onChange={({ target }) => {
          setTyped(false);
          onChange(KINDS[target.value as typeof kind]);
        }}
      >
        {(Object.keys(KINDS) as (typeof kind)[]).map((one) => (
          <option key={one} value={one}>
            {words.kinds[one]}
          </option>
        ))}
      </Select>
      {kind === 'times' &&
        openings.map((opening, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: as for a holiday
          <div className="fields" key={index}>
            {[words.from, words.to].map((label, end) => (
              <Field
                key={label}
                type="time"
                required
                label={label}
                value={timeOf(opening[end] as number)}
                onChange={({ target }) =>
                  type(index, opening.with(end, target.valueAsNumber / MINUTE_MS) as Opening)
                }
              />
            ))}
            {openings.length > 1 && (
              <RemoveButton
                label={words.removeTimes}
                onClick={() => onChange(openings.toSpliced(index, 1))}
              />
            )}
          </div>
        ))}
      {kind === 'times' && openings.length < LINK_LIMITS.openings && (
        <button
          type="button"
          className="button quiet adder"
          onClick={() => onChange([...openings, [Number.NaN, Number.NaN]])}
        >
          {words.addTimes}
        </button>
      )}
    </fieldset>
  );
}
