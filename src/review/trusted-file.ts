import {
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { isSeq, Scalar, YAMLSeq } from 'yaml';
import type { Config } from '../config/load.js';
import { policiesOf } from '../config/policies.js';
import { trustedGlob } from '../config/trusted-files.js';
import { isTrustedList, parseTrustedList, TRUSTED_LIST, TRUSTED_LIST_HEAD } from '../config/trusted-list.js';
import { WardgateError } from '../errors.js';
import { printableJson } from '../evaluation/terminal.js';
import type { PolicyOverrides } from '../pipeline/policy.js';
import { decodeTextFile } from '../text-file.js';
import type { FlaggedPassage } from './passages.js';

/** The list that `guard.trusted` names, or else the usual one beside the configuration file. */
export function defaultList(config: Config): string {
  const [underGuard = []] = filesByLevel(config);
  return underGuard.find(isTrustedList) ?? resolve(join(dirname(config.source.file.name), TRUSTED_LIST));
}

/** The policies in `config.settings` whose `trusted` takes in this file. */
export function levelsNaming(path: string, config: Config): PolicyOverrides[] {
  if (!existsSync(path)) return [];
  const files = filesByLevel(config);
  return policiesOf(config.settings).flatMap(({ policy }, index) =>
    policy && files[index]?.some((file) => realpathSync(file) === realpathSync(path)) ? [policy] : [],
  );
}

/** In the loaded settings, passages have taken the place of the patterns, so these are read again. */
function filesByLevel({ source }: Config): string[][] {
  return policiesOf(source.read()).map(({ policy }) =>
    (policy?.trusted ?? []).flatMap((entry) => {
      const glob = trustedGlob(entry, dirname(source.file.name));
      return glob ? globSync(glob.pattern, glob.options).sort() : [];
    }),
  );
}

/** Appends the sentences that the list lacks, and keeps its comments. Returns how many there were. */
export function addToList(path: string, picked: readonly FlaggedPassage[], { dryRun = false } = {}): number {
  try {
    const old = existsSync(path) ? decodeTextFile(readFileSync(path), path) : TRUSTED_LIST_HEAD;
    const { text, added } = withPassages(old, path, picked);
    if (added > 0 && !dryRun) replaceFile(path, text);
    return added;
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    if (cause instanceof WardgateError || !code) throw cause;
    throw new WardgateError('invalid_input', `Cannot write ${path} (${code}). Name another with --file.`, { cause });
  }
}

function withPassages(old: string, path: string, picked: readonly FlaggedPassage[]): { text: string; added: number } {
  const { document, passages } = parseTrustedList(old, path);
  const list = isSeq(document.contents) ? document.contents : new YAMLSeq();
  const known = new Set(passages.map((passage) => passage.trim().replace(/\s+/g, ' ')));
  let added = 0;
  for (const { id, sentences } of picked) {
    for (const [index, sentence] of [...new Set(sentences)].filter((one) => !known.has(one)).entries()) {
      const item = Object.assign(new Scalar(sentence), { type: Scalar.QUOTE_DOUBLE });
      if (index === 0) item.commentBefore = ` ${id}, picked on ${new Date().toISOString().slice(0, 10)}`;
      list.add(item);
      known.add(sentence);
      added++;
    }
  }
  list.flow = false;
  document.contents = list;
  // Whoever reads the file or its diff must see hidden characters too.
  const text = document
    .toString({ lineWidth: 0, doubleQuotedAsJSON: true })
    .replace(/(?<=^- )"(?:[^"\\]|\\.)*"/gm, (quoted) => printableJson(JSON.parse(quoted)));
  return { text, added };
}

/** A gateway that reloads meanwhile reads the old list or the new one, and never half of one. */
function replaceFile(path: string, text: string): void {
  const exists = existsSync(path);
  const target = exists ? realpathSync(path) : path;
  const temporary = `${target}.${process.pid}.tmp`;
  mkdirSync(dirname(target), { recursive: true });
  try {
    writeFileSync(temporary, text, { mode: exists ? statSync(target).mode : undefined, flush: true });
    renameSync(temporary, target);
  } finally {
    rmSync(temporary, { force: true });
  }
}
