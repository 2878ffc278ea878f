import fc from 'fast-check';
import { expect, test } from 'vitest';
import { JsonDocument } from '../../src/wire/json-document.js';
import { at, canonicalJson, leavesOf } from '../../src/wire/json-nodes.js';
import { JsonParser } from '../../src/wire/json-parser.js';
import { JsonPattern } from '../../src/wire/json-pattern.js';
import { splitJsonText } from '../../src/wire/json-text.js';

const source = fc
  .tuple(fc.jsonValue({ stringUnit: 'binary', maxDepth: 4 }), fc.constantFrom(0, 1, '\t', '\r'))
  .map(([value, indent]) => JSON.stringify(value, null, indent));
const junk = fc.constantFrom(...'{}[]",:\\/ubfnrt0159eE+-. \n\t\0\u2028é', '', 'true', 'nul', '\\u12', '\ud83c');
const mutated = fc.tuple(source, fc.array(fc.tuple(fc.nat(), fc.nat(2), junk), { maxLength: 3 })).map(([text, edits]) =>
  edits.reduce((text, [place, length, insert]) => {
    const index = place % (text.length + 1);
    return text.slice(0, index) + insert + text.slice(index + length);
  }, text),
);

function outcome(parse) {
  try {
    return { value: parse() };
  } catch (error) {
    return { error: error instanceof SyntaxError ? 'invalid_json' : error.code };
  }
}

function toValue(node) {
  if (node.kind === 'object')
    return Object.fromEntries(node.members.map(({ key, value }) => [key.value, toValue(value)]));
  if (node.kind === 'array') return node.items.map(toValue);
  return node.kind === 'string' ? node.value : JSON.parse(node.raw);
}

test('accepts and reads exactly what JSON.parse does', () => {
  const property = fc.property(
    fc.oneof(
      mutated,
      fc.array(junk).map((parts) => parts.join('')),
    ),
    (text) => {
      expect(JSON.stringify(outcome(() => toValue(new JsonDocument(text).root)))).toBe(
        JSON.stringify(outcome(() => JSON.parse(text))),
      );
    },
  );
  fc.assert(property, { seed: 1, numRuns: 10_000 });
});

test('an edit changes its own value and nothing else', () => {
  const property = fc.property(source, fc.nat(), fc.string({ unit: 'binary' }), (text, choice, replacement) => {
    const document = new JsonDocument(`[${text}, "x"]`);
    const strings = leavesOf(document.root).filter(({ node }) => node.kind === 'string');
    const { node } = strings[choice % strings.length];
    document.setText(node, replacement);
    expect(document.toString()).toBe(
      document.source.slice(0, node.start) + JSON.stringify(replacement) + document.source.slice(node.end),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('numbers, key order and escapes survive an edit', () => {
  const document = new JsonDocument('{"b":9007199254740993, "2":1.0,"__proto__":1e999,"e":"\\u00e9","t":"x"}');
  document.setText(at(document.root, 'e'), 'é');
  document.setText(at(document.root, 't'), 'y');
  expect(document.toString()).toBe(document.source.replace('"x"', '"y"'));
});

test('a number that is given text becomes a string', () => {
  const { parts, join } = splitJsonText('{"a":[12,34],"b":"{\\"c\\":\\"d\\"}"}');
  expect(parts.filter(({ key }) => key)).toEqual([
    { text: '12', key: 'a' },
    { text: '34', key: 'a' },
    { text: 'd', key: 'c' },
  ]);
  expect(join(['a', '56', '07', 'b', 'c', '"'])).toBe('{"a":[56,"07"],"b":"{\\"c\\":\\"\\\\\\"\\"}"}');
});

test('the canonical form ignores spelling, but not a repeated key or a digit', () => {
  const canonical = (text) => canonicalJson(new JsonDocument(text).root);
  expect(canonical('{ "b": "\\u0078", "a": [1] }')).toBe(canonical('{"a":[1],"b":"x"}'));
  expect(canonical('{"a":"y","a":"x"}')).not.toBe(canonical('{"a":"x"}'));
  expect(canonical('[9007199254740993]')).not.toBe(canonical('[9007199254740992]'));
});

test('a pattern matches a text just where parsing finds other strings in the same places', () => {
  const write = (pad, delta) => `{"pad":${pad},"n":1,"delta":${delta},"end":[]}`;
  const { root, source } = new JsonDocument(write('"x"', '"y"'));
  const pattern = new JsonPattern(source, at(root, 'delta'), [at(root, 'pad'), at(root, 'n'), undefined]);
  const literal = fc.oneof(
    fc.string({ unit: 'binary' }).map((text) => JSON.stringify(text)),
    fc.array(junk, { maxLength: 4 }).map((parts) => `"${parts.join('')}"`),
    fc.constantFrom('null', '"a","delta":"b"', '"a"},{"b":"c"'),
  );
  const stringIn = (text) => {
    const { value } = outcome(() => JSON.parse(text));
    return typeof value === 'string' ? value : undefined;
  };
  const property = fc.property(literal, literal, (pad, delta) => {
    const text = write(pad, delta);
    const found = pattern.match(text);
    expect(found?.value).toBe(stringIn(pad) === undefined ? undefined : stringIn(delta));
    if (found) expect(text.slice(found.start, found.end)).toBe(delta);
    expect(pattern.match(text.replace('"n":1', '"n":2'))).toBeUndefined();
    expect(pattern.match(`${text} `)).toBeUndefined();
  });
  fc.assert(property, { seed: 9, numRuns: 1000 });
});

test('gives the same tree when it stops after every value', () => {
  const property = fc.property(source, (text) => {
    const parser = new JsonParser(text, { maxDepth: 64, maxValues: 10_000, uniqueKeys: true });
    let [root, steps] = [undefined, 0];
    for (; !root; steps++) root = parser.advance(1);
    expect(root).toEqual(new JsonDocument(text).root);
    expect(steps).toBe(parser.values);
  });
  fc.assert(property, { seed: 1 });
});
