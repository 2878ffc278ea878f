import type { MediaType } from '../content/shape.js';
import type { Source } from '../detect/types.js';
import type { Mapping } from '../mask/types.js';
import type { Ruling } from './decide.js';
import type { ReplyFinding } from './reply/finding.js';
import type { Verdict } from './verdict.js';

/** `read` and `route` are the proxy's own, and come before the pipeline's. */
export type Stage = 'read' | 'route' | 'recall' | 'score' | 'decide' | 'mask' | 'cut';

/** Hears what happens to one request. Metrics, the log and the audit log stand behind it; `{}` hears nothing. */
export interface Observer {
  /** Returns the function to call when the stage ends, with the error if it failed. */
  stageBegan?(stage: Stage): (failure?: { error: unknown }) => void;
  uninspected?(counts: ReadonlyMap<MediaType | 'body', number>, action: 'pass' | 'refuse'): void;
  scored?(verdict: Verdict, source: Source): void;
  /** The model that was asked for is not installed, and `builtin` scores in its place. */
  fellBack?(requested: string): void;
  decided?(ruling: Ruling): void;
  /**
   * `texts` has the masked text of each finding, or is undefined where a value's type is blocked. That masking is
   * extra work, done only for an observer that has this method. The request waits for it.
   */
  audit?(ruling: Ruling, texts: readonly string[] | undefined): Promise<void>;
  masked?(replaced: readonly Mapping[]): void;
  /** The values that go upstream in clear, inside a PDF. */
  unmasked?(values: readonly Mapping[]): void;
  foundInReply?(finding: ReplyFinding): void;
}

export async function observeStage<Result>(
  observer: Observer,
  stage: Stage,
  run: () => Promise<Result>,
): Promise<Result> {
  const end = observer.stageBegan?.(stage);
  try {
    const result = await run();
    end?.();
    return result;
  } catch (error) {
    end?.({ error });
    throw error;
  }
}
