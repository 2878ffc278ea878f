import type { Range } from '../../wire/ranges.js';
import { actionFor, type MaskingPolicy } from '../policy.js';
import { boundaryOf, joinsLeft, joinsRight } from '../text/boundaries.js';
import { encodedRuns, runFinder, withShortRuns } from '../text/encoded-bytes.js';
import { startsWithStrayBackslash } from '../text/escapes.js';
import { plainView } from '../text/variants.js';
import type { Piece } from '../types.js';
import { BlockMemory, type Claim, SHORTEST_IN_BLOCKS } from './block-memory.js';
import { neverMasked, operatorRecognisers } from './operator-rules.js';
import { RECOGNISERS } from './recognisers/index.js';
import { internalHosts } from './recognisers/internal-hosts.js';
import { isSecretField } from './recognisers/secret-names.js';
import type { Recogniser, ReportSpan, Span } from './span.js';
import { embeddedDocuments, labelledValues } from './structure/index.js';

const MAX_KEY_LENGTH = 64;
/** One stand-in is made in one go, so this bounds how long that holds up other requests. */
const LONGEST_VALUE = 16_384;
/** How many quoted strings deep a document is still read. */
const MAX_EMBEDDING = 3;
const active = new WeakMap<MaskingPolicy, Recogniser[]>();
const memories = new WeakMap<MaskingPolicy, BlockMemory>();

/** In order of precedence: where two claim the same text, the earlier one has it. */
export function activeRecognisers(policy: MaskingPolicy): Recogniser[] {
  let recognisers = active.get(policy);
  if (!recognisers) {
    const isOn = (type: string) => actionFor(policy, type) !== 'off';
    recognisers = [
      ...RECOGNISERS.certain,
      ...operatorRecognisers(policy),
      internalHosts(policy.internal_domains),
      ...RECOGNISERS.likely,
    ];
    recognisers = recognisers.filter(({ types }) => types.some(isOn));
    active.set(policy, recognisers);
  }
  return recognisers;
}

/** The sensitive values in a piece, in order and without overlaps. If any is blocked, only those. */
export function findSpans(piece: Piece, policy: MaskingPolicy): Span[] {
  const runs = encodedRuns(piece.text);
  const { claims, files } =
    runs.length > 0 ? readAround(runs, piece, policy) : { claims: allClaims(piece, policy), files: runs };
  return claims.length === 0 ? claims : settle(piece.text, claims, files, policy);
}

function allClaims(piece: Piece, policy: MaskingPolicy): Span[] {
  return structuralClaims(piece.text, policy, 0).concat(claimsIn(piece, policy));
}

/**
 * Only the ends of a run of base64 are read. Where a label, a prefix or a key's armour makes an end a secret, the run
 * is read whole after all. The others are files, and whatever seems to stand in them is there by chance.
 */
function readAround(runs: Range[], { text, key }: Piece, policy: MaskingPolicy): { claims: Span[]; files: Range[] } {
  const claimsAround = (passed: Range[]) => {
    const view = withShortRuns(text, passed);
    return moved(allClaims({ text: view.text, key }, policy), view.rawOffset);
  };
  const first = claimsAround(runs);
  const isSecret = Buffer.alloc(text.length);
  for (const { type, start, end } of first) if (type === 'SECRET') isSecret.fill(1, start, end);
  const files = runs.filter(({ start, end }) => !isSecret[start] && !isSecret[end - 1]);
  const fileAt = runFinder(files);
  const claims = (files.length === runs.length ? first : claimsAround(files)).filter((claim) => {
    const file = fileAt(claim);
    return !file || claim.start < file.start || claim.end > file.end;
  });
  return { claims, files };
}

/** A column's heading, or the name in a pair, says as much about a value as a JSON key does. */
function structuralClaims(text: string, policy: MaskingPolicy, depth: number): Span[] {
  const labelled = labelledValues(text).flatMap(({ label, start, end }) =>
    moved(claimsIn({ key: label, text: text.slice(start, end) }, policy), (offset) => start + offset),
  );
  if (depth === MAX_EMBEDDING) return labelled;
  const embedded = embeddedDocuments(text).flatMap((document) => {
    // The other recognisers see through escapes in any case.
    const secrets = claimsIn(
      { text: document.text },
      policy,
      activeRecognisers(policy).filter(({ raw }) => raw),
    );
    return moved(structuralClaims(document.text, policy, depth + 1).concat(secrets), document.rawOffset);
  });
  return labelled.concat(embedded);
}

function moved(claims: Span[], offsetOf: (offset: number) => number): Span[] {
  return claims.map(({ type, start, end }) => ({ type, start: offsetOf(start), end: offsetOf(end) }));
}

function claimsIn({ text, key }: Piece, policy: MaskingPolicy, recognisers = activeRecognisers(policy)): Span[] {
  // Recognisers see a JSON key as they would see a label in prose.
  const label = key ? `${key.slice(-MAX_KEY_LENGTH).replace(/[^\w -]/g, ' ')}: ` : '';
  const raw = label + text;
  const claims: Span[] = [];
  if (key && actionFor(policy, 'SECRET') !== 'off' && isSecretField(key.slice(-MAX_KEY_LENGTH), text)) {
    claims.push({ type: 'SECRET', start: text.length - text.trimStart().length, end: text.trimEnd().length });
  }
  const isLong = raw.length >= SHORTEST_IN_BLOCKS && recognisers === activeRecognisers(policy);
  for (const { type, start, end } of isLong ? recogniseInBlocks(raw, policy) : recognise(raw, policy, recognisers)) {
    if (end > Math.max(start, label.length))
      claims.push({ type, start: Math.max(0, start - label.length), end: end - label.length });
  }
  return claims;
}

function recognise(
  raw: string,
  policy: MaskingPolicy,
  recognisers: readonly Recogniser[],
  isWanted?: (recogniser: Recogniser) => boolean,
): Claim[] {
  const view = plainView(raw);
  const claims: Claim[] = [];
  const hasDigit = /\d/.test(view.text);
  let rank = 0;
  const report: ReportSpan = (type, start, end, confidence) => {
    if (confidence < policy.threshold || actionFor(policy, type) === 'off') return;
    if (recognisers[rank]?.raw) claims.push({ type, start, end, rank });
    else claims.push({ type, start: view.rawOffset(start), end: view.rawOffset(end), rank });
  };
  for (; rank < recognisers.length; rank++) {
    const recogniser = recognisers[rank] as Recogniser;
    if (recogniser.numeric && !hasDigit) continue;
    if (!isWanted || isWanted(recogniser)) recogniser.find(recogniser.raw ? raw : view.text, report, policy.threshold);
  }
  return claims;
}

/** Only the parts of a long text that this thread has not met are given to the recognisers that read nearby. */
function recogniseInBlocks(raw: string, policy: MaskingPolicy): Claim[] {
  const recognisers = activeRecognisers(policy);
  const memory = memories.get(policy) ?? new BlockMemory();
  memories.set(policy, memory);
  return memory
    .claimsIn(raw, (part) => recognise(part, policy, recognisers, ({ farReaching }) => !farReaching))
    .concat(recognise(raw, policy, recognisers, ({ farReaching = false }) => farReaching))
    .sort((a, b) => a.rank - b.rank);
}

function settle(text: string, claims: Span[], files: Range[], policy: MaskingPolicy): Span[] {
  const isNever = neverMasked(policy);
  // A blocked value refuses the request even where another type has the better claim to its text.
  const blocked = claims.filter(
    ({ type, start, end }) => actionFor(policy, type) === 'block' && !isNever(text.slice(start, end)),
  );
  if (blocked.length > 0) return blocked;
  // From Node's pool, as a typed array of its own is slow to make.
  const taken = Buffer.allocUnsafe(text.length).fill(0);
  for (const { start, end } of files) taken.fill(1, start, end);
  const spans: Span[] = [];
  for (const claim of claims) {
    if (startsWithStrayBackslash(text.slice(claim.start, claim.start + 2))) claim.start++;
    const spared = isNever(text.slice(claim.start, claim.end));
    for (const span of freeParts(text, claim, taken)) {
      if (!spared) spans.push(...inSections(text, widen(text, span, taken)));
      for (let index = span.start; index < span.end; index++) taken[index] = 1;
    }
  }
  return spans.sort((a, b) => a.start - b.start);
}

/** What earlier claims have left of this one. Dropping it whole would leak the rest of a value. */
function freeParts(text: string, claim: Span, taken: Uint8Array): Span[] {
  const { type, start, end } = claim;
  let free = start;
  while (free < end && !taken[free]) free++;
  if (free === end) return [claim];
  // A password in a URL can look like the start of an e-mail address.
  if (type === 'EMAIL') return [];
  const parts: Span[] = [];
  for (let from = start; from < end; from++) {
    let to = from;
    while (to < end && !taken[to]) to++;
    const core = /[\p{L}\p{N}](?:.*[\p{L}\p{N}])?/su.exec(text.slice(from, to));
    // Cutting at an escape could break the document that holds it.
    const isValue = core && core[0].length >= 3 && (type !== 'STREET_ADDRESS' || /\d/.test(core[0]));
    if (isValue && !/[\\%&]/.test(text.slice(from, from + core.index))) {
      parts.push({ type, start: from + core.index, end: from + core.index + core[0].length });
    }
    from = to;
  }
  return parts;
}

/** A stand-in is restored only at a boundary, so a value that ends inside a word takes the whole word. */
function widen(text: string, span: Span, taken: Uint8Array): Span {
  const boundary = boundaryOf(span.type, text.slice(span.start, span.end));
  while (!taken[span.start - 1] && joinsLeft(boundary, text, span.start)) {
    span.start -= text[span.start - 1] === '.' && !taken[span.start - 2] ? 2 : 1;
  }
  while (!taken[span.end] && joinsRight(boundary, text, span.end)) {
    span.end += text[span.end] === '.' && !taken[span.end + 1] ? 2 : 1;
  }
  return span;
}

/** Cuts an enormous value inside runs of letters and digits, where no escape can be. */
function inSections(text: string, { type, start, end }: Span): Span[] {
  const sections: Span[] = [];
  let from = start;
  while (end - from > 2 * LONGEST_VALUE) {
    const run = text.slice(from + LONGEST_VALUE, from + LONGEST_VALUE + 1024).search(/[A-Za-z\d]{8}/);
    const cut = from + LONGEST_VALUE + run + 7;
    sections.push({ type, start: from, end: cut });
    from = cut;
  }
  return [...sections, { type, start: from, end }];
}
