import { RE2JS } from 're2js';
import type { MaskingPolicy } from '../policy.js';
import { Matcher, matchKey, type Term } from '../text/matcher.js';
import type { Recogniser } from './span.js';

const LONGEST_NEARBY_PHRASE = 200;

function phraseMatcher(phrases: readonly string[]): Matcher<Term> {
  const matcher = new Matcher<Term>();
  for (const phrase of phrases) matcher.add({ key: matchKey(phrase), boundary: 'token', spaced: false });
  return matcher;
}

function patternRecogniser({ type, pattern, description }: MaskingPolicy['patterns'][number]): Recogniser {
  const compiled = RE2JS.compile(pattern);
  const group = Math.min(1, compiled.groupCount());
  return {
    name: `pattern:${type.toLowerCase()}`,
    types: [type],
    description: description ?? 'A pattern from masking.patterns',
    farReaching: true,
    find(text, report) {
      const matcher = compiled.matcher(text);
      while (matcher.find()) if (matcher.start(group) >= 0) report(type, matcher.start(group), matcher.end(group), 1);
    },
  };
}

export function operatorRecognisers({ patterns, always }: MaskingPolicy): Recogniser[] {
  const recognisers = patterns.map(patternRecogniser);
  if (always.length === 0) return recognisers;
  const phrases = phraseMatcher(always);
  const list: Recogniser = {
    name: 'always',
    types: ['CUSTOM'],
    description: 'The words and phrases in masking.always',
    farReaching: always.some((phrase) => phrase.length > LONGEST_NEARBY_PHRASE),
    find(text, report) {
      for (const { start, end } of phrases.scan(text).matches) report('CUSTOM', start, end, 1);
    },
  };
  return [...recognisers, list];
}

const neverTests = new WeakMap<MaskingPolicy, (value: string) => boolean>();

/** Tells whether a value is on the never list: itself, or as an address at or the name of a listed `@domain`. */
export function neverMasked(policy: MaskingPolicy): (value: string) => boolean {
  let test = neverTests.get(policy);
  if (!test) {
    const listed = new Set(policy.never.map(matchKey));
    test = (value) => {
      if (listed.size === 0) return false;
      const key = matchKey(value);
      return listed.has(key) || listed.has(`@${key.slice(key.lastIndexOf('@') + 1)}`);
    };
    neverTests.set(policy, test);
  }
  return test;
}
