// Text reaches the page only as text nodes and attributes, so none of it is ever markup.

const TAG_OFFSET = 0xe0000;
const TAGS_OR_INVISIBLE = /([\u{e0020}-\u{e007e}]+)|(?:(?![\u{e0020}-\u{e007e}])\p{Default_Ignorable_Code_Point})+/gu;
/** These shape emoji and some scripts, and are too short to say anything. */
const JOINERS = /^(?:\p{Join_Control}|\p{Variation_Selector}){1,2}$/u;

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** A long text has more nodes than a call can take as arguments. */
export function fragment(nodes) {
  const all = new DocumentFragment();
  for (const node of nodes) all.append(node);
  return all;
}

/** Leaves the same words alone, or a screen reader would say them again. */
export function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/** Keeps the choice, and leaves a list that has not changed alone, since it may be open. */
export function setOptions(select, values, labelOf = (value) => value) {
  const { value: chosen, options } = select;
  if (JSON.stringify([...options].map(({ value }) => value)) === JSON.stringify(values)) return;
  select.replaceChildren(...values.map((value) => new Option(labelOf(value), value, false, value === chosen)));
}

/** A text with its invisible characters shown: tag characters as the letters they stand for, and others as marks. */
export function spellOut(text) {
  const nodes = [];
  let position = 0;
  for (const { 0: run, 1: tags, index } of text.matchAll(TAGS_OR_INVISIBLE)) {
    if (JOINERS.test(run)) continue;
    const codes = Array.from(run, (character) => character.codePointAt(0));
    nodes.push(text.slice(position, index), tags ? asLetters(codes) : asMark(codes));
    position = index + run.length;
  }
  return fragment([...nodes, text.slice(position)]);
}

function asLetters(tags) {
  return element('span', { className: 'tags' }, tags.map((code) => String.fromCharCode(code - TAG_OFFSET)).join(''));
}

/** A dot for one, since there may be one after every letter. */
function asMark(codes) {
  const properties = { className: 'unseen', title: `invisible: ${unicodeName(codes[0])}` };
  return element('span', properties, codes.length > 1 ? `${codes.length} invisible characters` : '·');
}

export function unicodeName(code) {
  return `U+${code.toString(16).toUpperCase().padStart(4, '0')}`;
}

/** Returns a function that runs `action` once its calls have paused. */
export function afterPause(action) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, 250);
  };
}
