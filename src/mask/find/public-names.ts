import { PLACE } from '../tagger/lexicon.js';
import { factsOf, loadModel, nameKey } from '../tagger/model.js';
import { isSubjectOfGeneralTask } from './general-knowledge.js';
import { hasPublicEpithet, isMentionedAsAWord } from './name-mentions.js';
import { anyOf, textBefore } from './span.js';

/** Someone who shares a famous name is still introduced as a private person is. */
const PRIVATE_CUE =
  /(?:\b(?:dear|hi|hello|mrs?|ms|patient|customer|employee|client|tenant|co-?worker|colleague|boss|landlord|neighbou?r|name is|I am|I'm|regards)|name["']?)[\s.,:="']{1,5}$/i;
const CONTACT_DETAILS = /^(?: ?[<(,]| at) ?(?:[\w.+-]+@|\+?\d{3}[ .-]?\d{3})/;
const ASKED_ABOUT =
  /\b(?:who (?:was|were)|(?:biography|legacy|works|style|philosophy|reign|assassination) of|starring|directed by) $/i;
const THINGS =
  anyOf(`disease syndrome disorder an(?:a?)emia lymphoma sarcoma palsy o?esophagus thyroiditis purpura ataxia
  dystrophy catheter drain sign reflex man(?:eu|oeu)v(?:er|re) fundoplication fracture cyst tear stain smear exercises
  criteria scale score law theorem lemma conjecture equations? algorithm principle paradox constant distribution
  transform inequality coefficient correlation estimator formula effect razor prize`);
/** "Osgood-Schlatter disease" may have been tagged only as far as its hyphen. A dose follows a medicine. */
const NAMED_THING = new RegExp(
  `^(?:-\\p{Lu}\\p{L}{1,20})?(?:['’]s?)? (?:${THINGS}\\b|[\\d.]{1,6} ?(?:mg|mcg)\\b)`,
  'iu',
);
/** The last word of an institution's name, which the tagger may have taken for a surname. */
const INSTITUTION =
  /^(?:['’]s)? (?:Act|Airport|Academy|College|University|School|Primary|Elementary|Hospital|Museum|Library|Stadium|Institute|Foundation|Memorial|Boulevard|Bridge|Station)\b/;
const CITATION = /^ et al\b/;
const TITLE = /\b(?:Dr|Mrs?|Miss)\.? $/;
const WORDS_BEFORE = /(?:(?:\p{Lu}[\p{L}.]{0,20}|van|von|d[ae])[ -]){1,2}$/u;
const WORDS_AFTER = /^(?:\.?[ -](?:\p{Lu}\p{L}{0,20}|van|von|(?:d[ae]|on)\b)){1,2}/u;

/** States that are not also given names, as Georgia and Virginia are. */
const STATE = new RegExp(
  String.raw`^, ${anyOf(String.raw`Alabama Alaska Arizona Arkansas California Colorado Connecticut Delaware Florida Hawaii
    Idaho Illinois Indiana Iowa Kansas Kentucky Louisiana Maine Maryland Massachusetts Michigan Minnesota Mississippi
    Missouri Montana Nebraska Nevada New\s(?:Hampshire|Jersey|Mexico|York) (?:North|South)\s(?:Carolina|Dakota) Ohio
    Oklahoma Oregon Pennsylvania Tennessee Texas Utah Vermont West\sVirginia Wisconsin Wyoming Ontario Alberta`)}\b`,
);

/** One word before a state, as in "Marion, Ohio". A caption such as "Dana, Texas" has neither sign of a town. */
function isTown(name: string, before: string, after: string): boolean {
  if (name.includes(' ') || !STATE.test(after)) return false;
  return (factsOf(name) & PLACE) !== 0 || /\b(?:in|near|of|is|visit) $/i.test(before);
}

/** The tagger may have taken only a part of the name, so the capitalised words on each side are tried with it. */
function isListedFigure(text: string, start: number, end: number): boolean {
  const lead = textBefore(text, start, 44);
  const before = (/[A-Zdv]\S{0,20}[ -]$/.test(lead) && WORDS_BEFORE.exec(lead)?.[0]) || '';
  const after = WORDS_AFTER.exec(text.slice(end, end + 44))?.[0] ?? '';
  const name = text.slice(start, end).replace(/ Jr$/, '');
  const { publicFigures } = loadModel();
  const heads = before === '' ? [''] : ['', before.replace(/^[^ -]+./, ''), before];
  const tails = after === '' ? [''] : ['', after.replace(/[ -][^ -]+$/, ''), after];
  return heads.some((head) => tails.some((tail) => publicFigures.has(nameKey(head + name + tail))));
}

/** Whether a name is a public figure's or a thing's. A stand-in for one would spoil the answer and protect nobody. */
export function isPublicName(text: string, start: number, end: number): boolean {
  const before = textBefore(text, start, 24);
  const after = text.slice(end, end + 48);
  const title = TITLE.exec(before)?.[0];
  // Dr Seuss and Mr Bean are listed with their titles.
  if (title && loadModel().publicFigures.has(nameKey(title + text.slice(start, end)))) return true;
  if (PRIVATE_CUE.test(before) || CONTACT_DETAILS.test(after)) return false;
  if (ASKED_ABOUT.test(before) && /^(?:[?.,]|$| and\b)/.test(after)) return true;
  if (INSTITUTION.test(after) || CITATION.test(after)) return true;
  if (isTown(text.slice(start, end), before, after) || isMentionedAsAWord(text, start, end)) return true;
  return (
    isListedFigure(text, start, end) || hasPublicEpithet(text, start, end) || isSubjectOfGeneralTask(text, start, end)
  );
}

/** Whether a word such as "syndrome" or "theorem" follows. */
export function namesAThing(text: string, end: number): boolean {
  return NAMED_THING.test(text.slice(end, end + 40));
}
