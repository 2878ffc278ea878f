import { commonRank, givenRank, nameScore, PRODUCT, surnameRank } from '../../tagger/lexicon.js';
import { factsOf } from '../../tagger/model.js';
import { eachMatch, type Recogniser } from '../span.js';

const WORD = String.raw`\p{L}[\p{L}\p{M}'’-]{0,29}\.?`;
/** Fields that hold nothing but a person's name, in any script. */
const FIELD = new RegExp(
  String.raw`(?:first|last|full|given|family|middle|sur|maiden|patient|customer|employee|cardholder)[ _-]?name\\?["']?(?:\s?[:=]\s?(["'])|: ?)(${WORD}(?: ${WORD}){0,3})(?<!\.)(?=\1\s*(?:[,;}\n)]|$))`,
  'giu',
);
/** In these places a word such as Will or Hope is a name. The search starts at its capital, as that is quickest. */
const INTRODUCTION =
  /[A-Z](?:(?<=\b(?:I['’]m|I am|[Cc]all me|Dear|Hi|Hello) .)[a-z]{2,12}(?=[.,!]| from |$)|(?<=\bThis is .)[a-z]{2,12}(?= from ))/g;
const OWN_NAME =
  /\b[Mm]y (?:full |first |last |sur)?name(?: is|['’]s) (\p{Lu}\p{Ll}{1,20}(?:[ -]\p{Lu}\p{Ll}{1,20}){0,2})(?!\p{L})/gu;
/** An account's name, such as jose.alvarez. The search starts at the dot, as that is quickest. */
const USER_NAME = /\.(?<=(?<![\w.@$-])([a-z]{3,12})\.)([a-z]{3,16})(?![\w(@-]|\.\w)/gi;
const NOT_A_NAME =
  /name|^(?:str|string|text|none|null|nil|undefined|unknown|required|optional|true|false|any|test|first|last|varchar)$/i;
/** A parameter's type, as in `fullname: StrPath`. */
const TYPE_NAME = /^(?:Str|Any|Opt)[A-Z]|[a-z](?:Path|Type|Field|String|Str)$/;
const NAME_ON_CARD = /\b[Nn]ame on (?:the )?card(?::| is)? ([A-Z][A-Za-z'-]*\.?(?: [A-Z][A-Za-z'-]*){1,3})/g;
/** Airlines and hotels write SURNAME/GIVEN, often with a title joined on. */
const ON_TICKET = /\/(?<=(?<![\w/.-])([A-Z]{2,24})\/)([A-Z]{3,16}?)(?=(?:MRS?|MS|MISS|MSTR)?(?![\w/]|\.\w))/g;
const HOME_FOLDER = /[\\/](?:home|Users)[\\/]+(([a-z]{3,12})[._][a-z]{2,16})(?![\w.-])/gi;

function isTicketName(surname: number, given: number): boolean {
  const isGiven = givenRank(given) > 0 && (commonRank(given) === 0 || nameScore(given) >= 6);
  const isSurname = surnameRank(surname) > 0 ? commonRank(surname) < 2 || nameScore(surname) >= 5 : surname === 0;
  return isGiven && isSurname && !((given | surname) & PRODUCT);
}

function isUserName(given: number, surname: number): boolean {
  const isGiven = givenRank(given) >= 2 && !(given & PRODUCT) && (commonRank(given) < 2 || nameScore(given) >= 6);
  return isGiven && surnameRank(surname) > 0 && (commonRank(surname) < 2 || nameScore(surname) >= 6);
}

export const nameFields: Recogniser = {
  name: 'name-field',
  types: ['PERSON'],
  description: 'The value of a field such as last_name, an introduction, and a user name such as jose.alvarez',
  find(text, report) {
    eachMatch(INTRODUCTION, text, ({ 0: word }, end) => {
      const facts = factsOf(word);
      const isGivenName = givenRank(facts) >= 2 && nameScore(facts) >= 4 && !(facts & PRODUCT);
      if (isGivenName) report('PERSON', end - word.length, end, 0.7);
    });
    eachMatch(USER_NAME, text, ({ 1: given = '', 2: surname = '', index }, end) => {
      if (isUserName(factsOf(given), factsOf(surname))) report('PERSON', index - given.length, end, 0.65);
    });
    if (text.includes('/'))
      eachMatch(ON_TICKET, text, ({ 1: surname = '', 2: given = '', index }, end) => {
        if (isTicketName(factsOf(surname), factsOf(given))) report('PERSON', index - surname.length, end, 0.75);
      });
    if (text.includes('/') || text.includes('\\'))
      eachMatch(HOME_FOLDER, text, ([, login = '', given = ''], end) => {
        const facts = factsOf(given);
        if (givenRank(facts) > 0 && (commonRank(facts) < 2 || nameScore(facts) >= 5))
          report('PERSON', end - login.length, end, 0.7);
      });
    if (!/name/i.test(text)) return;
    eachMatch(OWN_NAME, text, ([, name = ''], end) => {
      if (!(factsOf(name) & PRODUCT)) report('PERSON', end - name.length, end, 0.85);
    });
    eachMatch(NAME_ON_CARD, text, ([, name = ''], end) => report('PERSON', end - name.length, end, 0.85));
    eachMatch(FIELD, text, ([, quote, name = ''], end) => {
      // Without quotes, a word in lower case is a variable or a sentence, unless it is the whole value.
      const isLiteral =
        quote !== undefined || !/(?:^| )[a-z]/.test(name) || (end === text.length && !name.includes(' '));
      if (!isLiteral || name.length < 2 || NOT_A_NAME.test(name) || TYPE_NAME.test(name)) return;
      report('PERSON', end - name.length, end, 0.85);
    });
  },
};
