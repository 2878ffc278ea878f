import { caseLike } from '../text/characters.js';
import { ERA_YEARS, monthOf } from '../text/months.js';
import { type Form, PICKY_ATTEMPTS } from './form.js';

const ORDINALS: Record<number, string> = { 1: 'st', 2: 'nd', 3: 'rd', 21: 'st', 22: 'nd', 23: 'rd', 31: 'st' };
const FIELD =
  /(\d+)(st|nd|rd|th)?|(?<![a-z])(?!the\b|del\b)[a-zà-ü]{3,}|(?<![\u0400-\u0963])(?!(?:го|من|عام|سنة) )[\u0400-\u0963]{2,}/gi;
const DAY_MS = 86_400_000;

type Part = 'year' | 'month' | 'day';

/** Where the numbers cannot tell, a slash means the month comes first, and a dot or a dash the day. */
function orderOf(value: string, [first = '', second = '']: string[]): Part[] {
  if (/^\d{4}/.test(first)) return ['year', 'month', 'day'];
  const mayBeMonthFirst = Number(first) <= 12 && /^\d+$/.test(second) && (Number(second) > 12 || value.includes('/'));
  return mayBeMonthFirst || /^\D/.test(first) ? ['month', 'day', 'year'] : ['day', 'month', 'year'];
}

/** A year of an era, or one of two digits, before the month and the day. It stays at 1 or more. */
function shiftShortYear([, era = '', year, rest]: RegExpExecArray, days: number): string | undefined {
  const base = ERA_YEARS[era.trim()] ?? 1900;
  const moved = shift(`${base + (year === '元' ? 1 : Number(year))}${rest}`, days);
  if (!moved) return undefined;
  const count = Number(moved.slice(0, 4)) - base;
  return era + (era ? String(Math.max(1, count)) : moved.slice(2, 4)) + moved.slice(4);
}

/** Only the first of a month is an ordinal in French, Spanish and Portuguese. */
function shiftFirstOfMonth([, ending, rest]: RegExpExecArray, days: number): string | undefined {
  return shift(`1${rest}`, days)?.replace(/^1(?!\d)/, `1${ending}`);
}

/** The date so many days later, in the same notation. */
function shift(value: string, days: number): string | undefined {
  if (/^\d{8}$/.test(value)) {
    const fields = /^(?:19|20)\d\d[01]/.test(value) ? /(....)(..)(..)/ : /(..)(..)(....)/;
    return shift(value.replace(fields, '$1-$2-$3'), days)?.replaceAll('-', '');
  }
  if (/^\d\d(?:0[1-9]|1[0-2])[0-3]\d$/.test(value)) return shift(`19${value}`, days)?.slice(2);
  const shortYear = /^([^\d元]{2} ?)?(\d\d?|元)( ?[年년].*)/.exec(value);
  if (shortYear) return shiftShortYear(shortYear, days);
  const firstOfMonth = /^1(er|ro|\.?[º°])(.*)/.exec(value);
  if (firstOfMonth) return shiftFirstOfMonth(firstOfMonth, days);
  const fields = value.match(FIELD) ?? [];
  if (fields.length !== 3) return undefined;
  const order = orderOf(value, fields);
  const read = (part: Part) => {
    const field = fields[order.indexOf(part)] as string;
    return /^\d/.test(field) ? Number.parseInt(field, 10) : (monthOf(field)?.month ?? Number.NaN);
  };
  const moved = new Date(Date.UTC(read('year'), read('month') - 1, read('day')) + days * DAY_MS);
  if (Number.isNaN(moved.getTime())) return undefined;
  const numbers = { year: moved.getUTCFullYear(), month: moved.getUTCMonth() + 1, day: moved.getUTCDate() };
  const isPadded =
    /(?<!\d)0\d(?!\d)/.test(value) || (!/[a-z\u0400-\u0963]/i.test(value) && !/(?<!\d)\d(?!\d)/.test(value));
  let next = 0;
  return value.replace(FIELD, (field, digits: string | undefined, ordinal: string | undefined) => {
    const part = order[next++] as Part;
    const number = numbers[part];
    if (digits === undefined) {
      const { month = 0, names = [] } = monthOf(field) ?? {};
      const isAbbreviated = field.length < (names[month - 1] as string).length;
      return caseLike(field, (names[numbers.month - 1] as string).slice(0, isAbbreviated ? 3 : undefined));
    }
    if (part === 'year') return String(number).slice(-digits.length);
    return (
      String(number).padStart(isPadded ? 2 : 1, '0') + (ordinal ? caseLike(ordinal, ORDINALS[number] ?? 'th') : '')
    );
  });
}

/** Another date within about a year, so that an age stays about right. */
export const birthDate: Form = (value, draft) => {
  const reach = 365 * (1 + Math.floor(draft.attempt / 4));
  return shift(value, draft.random(value.toLowerCase()).below(2 * reach) - reach);
};

/** All of a scope's dates move back by the same number of weeks, which keeps their order, intervals and weekdays. */
export const eventDate: Form = (value, draft) => {
  const weeks = 10 + (draft.fixed('date').charCodeAt(0) % 40);
  // Among many dates one may land on another, which is better than a broken interval.
  return shift(value, -7 * weeks - Math.max(0, draft.attempt - PICKY_ATTEMPTS));
};
