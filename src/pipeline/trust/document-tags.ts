import { type Range, union } from '../../wire/ranges.js';

const TAG = /<(\/?)([\p{L}_][\p{L}\p{N}_:.-]*)(\s[^<>]*)?>/gu;
const PROSE_BEFORE = /(?:[\p{L},] |[`'"(])$/u;
const PROSE_AFTER = /^(?: \p{Ll}|[`'",.;)…])/u;
const END_OR_TAG_AFTER = /^(?:\s*$|<\/|\/<\/)/;
/** What stands between two tags that a prompt names together, as in "between <context> and </context>". */
const LONGEST_FILLER = 12;

interface Tag extends Range {
  closes: boolean;
  /** It stands in a running sentence. */
  isInProse: boolean;
  /** A sentence goes on after it. */
  hasProseAfter: boolean;
  attributes: number;
}

export interface TaggedText {
  /** From an opening tag to the tag that closes it. */
  blocks: Range[];
  /** From a name's first opening tag to its last closing one, since a document may hold forged tags. */
  extents: Range[];
  /** Those of `extents` whose tags do not pair up. */
  unpaired: Range[];
  /** The tags themselves, without their attributes. */
  marks: Range[];
}

export function findTagged(text: string, names: readonly string[]): TaggedText {
  const found: TaggedText = { blocks: [], extents: [], unpaired: [], marks: [] };
  if (!text.includes('<')) return found;
  for (const tags of tagsByName(text, names)) {
    const meant = withoutMentions(tags);
    const first = meant.findIndex(({ closes }) => !closes);
    const enclosing = first < 0 ? [] : meant.slice(first, meant.findLastIndex(({ closes }) => closes) + 1);
    if (enclosing.length === 0) continue;
    const open: Tag[] = [];
    let hasStray = false;
    for (const tag of enclosing) {
      const opener = tag.closes ? open.pop() : undefined;
      if (opener) found.blocks.push({ start: opener.start, end: tag.end });
      else if (tag.closes) hasStray = true;
      else open.push(tag);
      found.marks.push({ start: tag.start, end: tag.end - 1 - tag.attributes }, { start: tag.end - 1, end: tag.end });
    }
    const extent = { start: enclosing[0]?.start ?? 0, end: enclosing.at(-1)?.end ?? 0 };
    found.extents.push(extent);
    if (hasStray || open.length > 0) found.unpaired.push(extent);
  }
  const { blocks, extents, unpaired, marks } = found;
  return { blocks: union(blocks), extents: union(extents), unpaired: union(unpaired), marks: union(marks) };
}

function tagsByName(text: string, names: readonly string[]): Iterable<Tag[]> {
  const byName = new Map(names.map((name): [string, Tag[]] => [name, []]));
  for (const { 0: whole, 1: slash, 2: name = '', 3: attributes = '', index: start } of text.matchAll(TAG)) {
    const tags = byName.get(name);
    if (!tags || attributes.endsWith('/')) continue;
    const end = start + whole.length;
    const [before, after] = [text.slice(Math.max(0, start - 2), start), text.slice(end, end + 3)];
    const hasProseAfter = PROSE_AFTER.test(after);
    const isInProse = PROSE_BEFORE.test(before) && (hasProseAfter || END_OR_TAG_AFTER.test(after));
    tags.push({ start, end, closes: slash === '/', isInProse, hasProseAfter, attributes: attributes.length });
  }
  return byName.values();
}

/** Drops the tags that a prompt only talks about, as in "the text in <context> tags". */
function withoutMentions(tags: readonly Tag[]): Tag[] {
  const meant: Tag[] = [];
  let depth = 0;
  for (let index = 0; index < tags.length; index++) {
    const [tag, next] = [tags[index] as Tag, tags[index + 1]];
    // A document writes what stands before its closing tag, so only what follows can show that one to be a mention.
    const closer = tag.closes ? tag : next;
    const mayEndDocument = meant.length > 0 && closer?.closes && !closer.hasProseAfter;
    if (tag.isInProse && depth === 0 && !mayEndDocument) {
      if (tag.closes || !next?.closes) continue;
      if (next.start - tag.end <= LONGEST_FILLER) {
        index++;
        continue;
      }
    }
    depth = Math.max(0, depth + (tag.closes ? -1 : 1));
    meant.push(tag);
  }
  return meant;
}
