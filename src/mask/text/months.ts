/** English comes first, so a name that it shares with another language is read as English. */
export const MONTH_NAMES = [
  'January February March April May June July August September October November December',
  'Januar Februar März April Mai Juni Juli August September Oktober November Dezember',
  'janvier février mars avril mai juin juillet août septembre octobre novembre décembre',
  'enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre',
  'gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre',
  'janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro',
  'januari februari maart april mei juni juli augustus september oktober november december',
  'января февраля марта апреля мая июня июля августа сентября октября ноября декабря',
  'يناير فبراير مارس أبريل مايو يونيو يوليو أغسطس سبتمبر أكتوبر نوفمبر ديسمبر',
  'जनवरी फरवरी मार्च अप्रैल मई जून जुलाई अगस्त सितंबर अक्टूबर नवंबर दिसंबर',
].map((names) => names.split(' '));

/** The number of the month that `word` names or abbreviates, from 1, and its language's names for all twelve. */
export function monthOf(word: string): { month: number; names: string[] } | undefined {
  const lower = word.toLowerCase();
  for (const names of MONTH_NAMES) {
    const index = names.findIndex((name) => name.toLowerCase().startsWith(lower));
    if (index >= 0) return { month: index + 1, names };
  }
  return undefined;
}

/** The year before the first of each Japanese era, and of Taiwan's calendar. */
export const ERA_YEARS: Record<string, number> = {
  明治: 1867,
  大正: 1911,
  昭和: 1925,
  平成: 1988,
  令和: 2018,
  民国: 1911,
  民國: 1911,
};
