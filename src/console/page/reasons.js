import { element, spellOut } from './dom.js';

/** One layer's part in a decision, for a preview or an open row. */
export function reasonCard({ title, effect, what, where = [], quote, readAs, mend }) {
  const places = where.flatMap((place) => [' ', element('code', {}, place)]);
  const card = element(
    'div',
    { className: `reason ${effect}` },
    element('p', {}, element('strong', {}, title), ...places),
    element('p', {}, spellOut(what)),
  );
  if (quote) {
    const flagged = element('span', { className: 'over' }, spellOut(quote.flagged));
    card.append(element('blockquote', {}, spellOut(quote.before), flagged, spellOut(quote.after)));
  }
  if (readAs) card.append(element('p', {}, 'A model reads that as: ', element('q', {}, readAs)));
  if (mend) card.append(element('p', { className: 'faint' }, mend));
  return card;
}
