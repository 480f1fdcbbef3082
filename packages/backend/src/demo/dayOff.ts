import {
  DAY,
  holidayParser,
} from 'backstage-plugin-sleep-cycles-node/internal';

/** A date in the next days that is no holiday in Italy, whose name the example's grid would show instead. */
export function dayOff(): string {
  const italy = holidayParser({})('IT');
  let day = Math.floor(Date.now() / DAY) + 2;
  while (italy.nameOn(day)) day++;
  return new Date(day * DAY).toISOString().slice(0, 10);
}
