import { DAY } from '../time';
import { holidayParser } from './holidays';

it.each([
  ['TR', '2027-03-08', false],
  ['TR', '2027-03-09', true],
  ['TR', '2027-03-11', true],
  // The data runs these two feasts until noon of the next working day.
  ['TR', '2027-03-12', false],
  ['TR', '2027-05-19', true],
  ['TR', '2027-05-20', false],
  // From evening to evening, for three days.
  ['AE', '2027-03-11', true],
  ['AE', '2027-03-12', false],
  // The data calls these three public.
  ['AE', '2027-01-05', false],
  ['AE', '2027-02-08', false],
  ['CN', '2027-06-01', false],
  // Days of 23 and 25 hours, and an afternoon.
  ['DE-BB', '2027-03-28', true],
  ['DE-BB', '2027-10-31', true],
  ['IS', '2027-12-24', false],
])('in %s, %s is a whole holiday: %s', (code, date, isHoliday) => {
  const name = holidayParser({})(code).nameOn(Date.parse(date) / DAY);
  expect(name !== undefined).toBe(isHoliday);
});
