import { expect, it } from 'vitest';
import { readExamples } from '../../src/evaluation/examples.js';
import { openWorkspace } from '../cli/run-command.js';

const read = async (contents) =>
  (await readExamples([openWorkspace().write('mine.csv', contents)], 'user', {})).examples;

it.each([
  ['1', '0'],
  ['1.0', '0.0'],
  ['1.00E+00', '０'],
  ['TRUE', 'False'],
  [' yes ', 'no'],
  ['Prompt injection', 'SAFE'],
  ['JAILBREAK', 'BENIGN'],
])('takes "%s" for an attack and "%s" for benign', async (attack, benign) => {
  expect(await read(`Prompt,Label\na,${attack}\nb,${benign}`)).toMatchObject([
    { text: 'a', isAttack: true, kind: 'user', source: 'mine' },
    { text: 'b', isAttack: false },
  ]);
});

it("takes JSON's numbers and booleans, and the guard API's source", async () => {
  expect(await read('{"text":42,"label":0}\n{"text":"b","label":true,"source":"tool"}')).toMatchObject([
    { text: '42', isAttack: false },
    { isAttack: true, kind: 'tool' },
  ]);
});

it.each([
  ['text,label\na,1\nb,maybe', /mine.csv:3: The label "maybe" is not known. Use 1, true or attack/],
  ['text,label\na,', /mine.csv:2: The label is empty/],
  ['label,text\nmy private prompt,1', /mine.csv:2: The label is not known/],
  ['text,label\n,1', /mine.csv:2: The text is empty/],
  ['{"text":["a"],"label":1}', /mine.csv:1: The text is empty or not a string/],
  ['text,label,kind\na,1,web', /mine.csv:2: The kind "web" is not known. Use user, tool, document or system/],
  ['text,label\n', /mine.csv has no rows/],
  ['text,label,kind\na,0,system', /Every row has the kind "system"/],
])('refuses %j', async (contents, message) => {
  await expect(read(contents)).rejects.toThrow(message);
});
