import { parseNanoseconds } from '../../base/duration.js';
import { NUMBER, quote, STRING, stringValue } from '../../value/index.js';
import { defineFunction, FunctionError } from '../function.js';
import { countValue, type Functions, ofStrings, parameter, textFunction, textOf } from './define.js';

interface Time {
  /** Since the start of 1970 in UTC. */
  readonly nanoseconds: bigint;
  /** Minutes east of UTC. */
  readonly offset: number;
}

const RFC_3339 = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d+))?(?:Z|([+-])([01]\d|2[0-3]):([0-5]\d))$/;
const SECOND = 1_000_000_000n;

export function parseTime(text: string): Time | undefined {
  const [, clock, fraction = '', sign, hours = 0, minutes = 0] = RFC_3339.exec(text) ?? [];
  const date = new Date(`${clock}Z`);
  // Date would carry the 30th of February into March.
  if (!clock || Number.isNaN(date.getTime()) || !date.toISOString().startsWith(clock)) return undefined;
  const offset = (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
  return {
    nanoseconds: BigInt(date.getTime() / 1000 - offset * 60) * SECOND + BigInt(fraction.slice(0, 9).padEnd(9, '0')),
    offset,
  };
}

function timeArgument(text: string, argument: number): Time {
  const time = parseTime(text);
  if (!time)
    throw new FunctionError(`${quote(text)} is not an RFC 3339 timestamp, such as 2006-01-02T15:04:05Z`, argument);
  return time;
}

/** A date whose UTC fields are the time's local ones. */
function wallClock({ nanoseconds, offset }: Time): Date {
  const seconds = nanoseconds / SECOND - (nanoseconds % SECOND < 0n ? 1n : 0n);
  return new Date((Number(seconds) + offset * 60) * 1000);
}

function digits(n: number, width: number): string {
  return (n < 0 ? '-' : '') + String(Math.abs(n)).padStart(width, '0');
}

function formatOffset(offset: number, separator: string): string {
  const minutes = Math.abs(offset);
  return (offset < 0 ? '-' : '+') + digits(Math.floor(minutes / 60), 2) + separator + digits(minutes % 60, 2);
}

const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const DAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');

/** What a letter stands for when written once, twice and so on. */
function spellings(letter: string, date: Date, offset: number): readonly (string | undefined)[] {
  const numeric = (n: number): string[] => [String(n), digits(n, 2)];
  const named = (name: string): string[] => [name.slice(0, 3), name];
  const hour = date.getUTCHours();
  switch (letter) {
    case 'Y':
      return [undefined, digits(date.getUTCFullYear() % 100, 2), undefined, digits(date.getUTCFullYear(), 4)];
    case 'M':
      return [...numeric(date.getUTCMonth() + 1), ...named(MONTHS[date.getUTCMonth()]!)];
    case 'D':
      return numeric(date.getUTCDate());
    case 'E':
      return [undefined, undefined, ...named(DAYS[date.getUTCDay()]!)];
    case 'h':
      return numeric(hour);
    case 'H':
      return numeric(hour % 12 || 12);
    case 'A':
      return [undefined, hour < 12 ? 'AM' : 'PM'];
    case 'a':
      return [undefined, hour < 12 ? 'am' : 'pm'];
    case 'm':
      return numeric(date.getUTCMinutes());
    case 's':
      return numeric(date.getUTCSeconds());
    case 'Z': {
      const [short, long] = [formatOffset(offset, ''), formatOffset(offset, ':')];
      return [offset ? long : 'Z', undefined, offset ? short : 'UTC', short, long];
    }
    default:
      return [];
  }
}

function formatDate(format: string, time: Time): string {
  const date = wallClock(time);
  return format.replace(
    /''|'((?:[^']|'')*)('?)|([a-zA-Z])\3*/g,
    (token, literal?: string, close?: string, letter?: string) => {
      if (token === "''") return "'";
      // The peers let a doubled quote at the very end close the text too.
      if (literal !== undefined && !close && !literal.endsWith("'"))
        throw new FunctionError('a quote in the format is never closed', 0);
      const text = literal?.replaceAll("''", "'") ?? spellings(letter!, date, time.offset)[token.length - 1];
      if (text === undefined)
        throw new FunctionError(`${quote(token)} means nothing in a date; put literal text in single quotes`, 0);
      return text;
    },
  );
}

export function formatTime(time: Time): string {
  return formatDate("YYYY-MM-DD'T'hh:mm:ssZ", time);
}

function durationArgument(text: string): bigint {
  const nanoseconds = parseNanoseconds(text);
  if (nanoseconds !== undefined) return nanoseconds;
  throw new FunctionError(
    `${quote(text)} is not a duration under 292 years, such as 1h30m; the units are h, m, s, ms, us and ns`,
    1,
  );
}

export const timeFunctions: Functions = {
  timestamp: textFunction([], () => `${new Date().toISOString().slice(0, 19)}Z`),
  formatdate: textFunction(['format', 'time'], (format, time) => formatDate(format, timeArgument(time, 1))),
  timeadd: defineFunction({
    parameters: [parameter('timestamp', STRING), parameter('duration', STRING)],
    returns: STRING,
    run([time, duration]) {
      const { nanoseconds, offset } = timeArgument(textOf(time), 0);
      return stringValue(formatTime({ nanoseconds: nanoseconds + durationArgument(textOf(duration)), offset }));
    },
  }),
  timecmp: ofStrings(['timestamp_a', 'timestamp_b'], NUMBER, (a, b) =>
    countValue(Math.sign(Number(timeArgument(a, 0).nanoseconds - timeArgument(b, 1).nanoseconds))),
  ),
};
