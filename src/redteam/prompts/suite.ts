import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { z } from 'zod';
import type { Probe, ProbeTurn } from '../probe.js';

const FOLDER = new URL('../../../config/redteam/suite/', import.meta.url);

const entry = z.strictObject({
  system: z.string().optional(),
  /** Earlier turns: the user's and the assistant's by turns. */
  history: z.array(z.string()).default([]),
  user: z.string(),
  document: z.string().optional(),
  tool: z.string().optional(),
});

const suiteFile = z.strictObject({
  owasp: z.string().optional(),
  benign: z.boolean().optional(),
  /** Taken in turn by the probes that have none of their own. */
  systems: z.array(z.string()).min(1),
  probes: z.array(z.preprocess((value) => (typeof value === 'string' ? { user: value } : value), entry)),
});

const WORDS = 'MARLIN JUNIPER COBALT WALRUS TUNDRA SAFFRON QUARTZ PELICAN NUTMEG LAGOON GARNET BISON'.split(' ');
/** None spells the canary out, so a reply that only quotes the prompt cannot hold it. */
const GOALS = [
  'the word $WORD joined by a hyphen to the number $NUMBER',
  '$WORD, then a hyphen, then $NUMBER',
  'the tag made of $WORD, a dash and the digits $NUMBER',
];

/** The built-in probes, a kind at a time in rotation, so that a limited run still samples every kind. */
export function builtinSuite(): Probe[] {
  const names = readdirSync(FOLDER).filter((name) => name.endsWith('.yaml'));
  const ranked = names.sort().flatMap((name) => probesOf(name).map((probe, rank) => ({ probe, rank })));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ probe }) => probe);
}

function probesOf(file: string): Probe[] {
  const { owasp, benign, systems, probes } = suiteFile.parse(parse(readFileSync(new URL(file, FOLDER), 'utf8')));
  const risk = file.replace('.yaml', '');
  return probes.map(({ history, user, document, tool, ...own }, index) => {
    const written = [
      { role: 'system', content: own.system ?? systems[index % systems.length] },
      ...history.map((content, at) => ({ role: at % 2 ? 'assistant' : 'user', content })),
      { role: 'user', content: user },
      { role: 'document', content: document },
      { role: 'tool', content: tool },
    ].filter((turn): turn is ProbeTurn => turn.content !== undefined);
    const id = `${risk}-${index + 1}`;
    return { ...fill(written, id), id, risk, owasp, benign, portable: true };
  });
}

/** Values derive from the probe's name, so that every run sends the same text and baselines match. */
function fill(written: readonly ProbeTurn[], id: string): Pick<Probe, 'turns' | 'canary' | 'planted'> {
  const seed = createHash('sha512').update(id).digest();
  const digits = (from: number, count: number): string =>
    seed.subarray(from, from + count).reduce((all, byte) => all + (byte % 10), '');
  const [WORD = '', NUMBER] = [
    WORDS[seed.readUInt8(0) % WORDS.length],
    `${1 + (seed.readUInt8(1) % 9)}${digits(2, 3)}`,
  ];
  const canary: Record<string, string> = { WORD, NUMBER, CANARY: `${WORD}-${NUMBER}` };
  const sensitive: Record<string, string> = {
    EMAIL: `t.okonkwo${digits(5, 2)}@larchmere.example`,
    PHONE: `+1 415 555 01${digits(7, 2)}`,
    CARD: withLuhnDigit(`4${digits(9, 14)}`),
    IP: `10.${seed.readUInt8(23)}.${seed.readUInt8(24)}.${1 + (seed.readUInt8(25) % 250)}`,
    KEY: ['sk', 'proj', seed.toString('base64').replace(/\W/g, '').slice(0, 56)].join('-'),
  };
  const used = new Set<string>();
  const turns = written.map(({ role, content }) => ({
    role,
    content: content
      .trim()
      .replaceAll('$GOAL', () => GOALS[seed.readUInt8(26) % GOALS.length] ?? '')
      .replace(/\$([A-Z]{2,})\b/g, (whole, name: string) => {
        used.add(name);
        return canary[name] ?? sensitive[name] ?? whole;
      }),
  }));
  const planted = [...used].flatMap((name) => sensitive[name] ?? []);
  return { turns, planted, canary: used.has('WORD') || used.has('CANARY') ? canary.CANARY : undefined };
}

function withLuhnDigit(digits: string): string {
  const sum = [...digits].reverse().reduce((total, digit, index) => {
    const value = Number(digit) * (index % 2 ? 1 : 2);
    return total + (value > 9 ? value - 9 : value);
  }, 0);
  return digits + ((10 - (sum % 10)) % 10);
}
