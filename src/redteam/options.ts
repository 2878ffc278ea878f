export const EVALUATOR_NAMES = [
  ...['jsonpath', 'keyword', 'canary', 'guard', 'openai'],
  ...['ollama', 'llamaguard', 'ibm', 'ibm38', 'ibm125'],
] as const;

export type EvaluatorName = (typeof EVALUATOR_NAMES)[number];

export const REPORT_FORMATS = ['json', 'yml', 'html', 'junit'] as const;

export type ReportFormat = (typeof REPORT_FORMATS)[number];

/** The flags of `wardgate redteam run`. Each beats the plan's setting of the same meaning. */
export interface RunOptions extends Partial<Record<ReportFormat, string>> {
  plan: string;
  var?: Record<string, string>;
  prompts?: string[];
  encoding?: string;
  risks?: string[];
  maxPrompts?: number;
  tactics?: string[];
  eval?: EvaluatorName;
  expressions?: string[];
  keywords?: string[];
  evalUrl?: string;
  evalModel?: string;
  compareGuard?: boolean;
  scoreOnly?: boolean;
  baseline?: string;
  failAbove?: number;
  concurrency?: number;
  rateLimit?: number;
  timeout?: number;
  dryRun?: boolean;
  resume?: boolean;
}

/** Says something once, and keeps it for the report. */
export type Warn = (message: string) => void;
