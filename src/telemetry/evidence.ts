import type { ErrorCode } from '../errors.js';
import type { Finding, Ruling } from '../pipeline/decide.js';
import { formatLocation, locationsOf } from '../pipeline/locate.js';
import type { Origin } from '../pipeline/passage.js';
import type { ReplyFinding } from '../pipeline/reply/finding.js';
import { attackScore, shownScore, type Verdict } from '../pipeline/verdict.js';
import { type Quote, quote } from './quote.js';

/** A passage that the detector flagged. */
export interface FlaggedPassage extends Pick<Verdict, 'subcategory' | 'model' | 'threshold'> {
  action: Exclude<Finding['action'], 'pass'>;
  origin: Origin;
  older: boolean;
  score: number;
  located: string[];
  tool?: string;
  quote?: Quote;
}

/**
 * What the console needs to explain a decision. It is never logged. A quote, a tool's name and a destination are the
 * caller's or the model's words, so they are kept only where the audit log keeps them too.
 */
export interface Evidence {
  model?: string;
  threshold?: number;
  /** The gravest few, of `flaggedInAll`. */
  flagged?: FlaggedPassage[];
  flaggedInAll?: number;
  /** Counts by type, of the parts that were passed unread and of the values that went in clear inside PDFs. */
  uninspected?: Record<string, number>;
  inPdfs?: Record<string, number>;
  reply?: ReplyFinding[];
  failure?: { code: ErrorCode; message: string };
}

const MOST_SHOWN = { passages: 5, places: 3 };
const LONGEST_NAME = 200;
const GRAVITY: Record<Finding['action'], number> = { block: 3, replace: 2, report: 1, pass: 0 };

/** With `texts`, one for each of the ruling's findings, the passages are quoted from those. */
export function evidenceOf({ findings }: Ruling, texts?: readonly string[]): Evidence {
  const flagged = findings.flatMap(({ action, ...finding }, index) =>
    action === 'pass'
      ? []
      : { ...finding, action, text: texts?.[index], score: attackScore(finding.verdict.maxScores) },
  );
  const gravest = flagged.sort((a, b) => GRAVITY[b.action] - GRAVITY[a.action] || b.score - a.score);
  return {
    flaggedInAll: flagged.length,
    flagged: gravest.slice(0, MOST_SHOWN.passages).map(({ passage, verdict, action, spans, text }) => {
      const { subcategory, model, threshold } = verdict;
      const { origin, older } = passage;
      const located = locationsOf(spans).slice(0, MOST_SHOWN.places).map(formatLocation);
      const facts = { action, origin, older, subcategory, model, threshold, score: shownScore(verdict), located };
      const [longest] = spans.toSorted((a, b) => b.end - b.start - (a.end - a.start));
      if (text === undefined || !longest) return facts;
      return { ...facts, tool: shortName(passage.tool), quote: quote(passage, longest, text) };
    }),
  };
}

export function shortName(name: string | undefined): string | undefined {
  return name?.slice(0, LONGEST_NAME);
}
