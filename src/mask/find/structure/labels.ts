/** A value whose label does not stand right before it. */
export interface LabelledValue {
  label: string;
  start: number;
  end: number;
}

const TELLING =
  /name|pass|pwd?\b|secret|token|key|credential|auth|cookie|\bpin\b|cv[vc]|phone|mobile|tel|birth|dob|ssn|social|mrn|account|licen[cs]e|address|street|card|(?:patient|member|employee|customer|policy|national|tax)[ _]?(?:id|no|num)/i;
/** Beside such a column, one headed "name" holds people and not products. */
const PERSONAL = /e-?mail|phone|mobile|birth|\bdob\b|ssn|salary|\bage\b/i;

/** Whether the label may name values that are hard to recognise without it. */
export function isTelling(label: string): boolean {
  return TELLING.test(label);
}

export function columnLabels(headings: string[]): string[] {
  const isOfPeople = headings.some((heading) => PERSONAL.test(heading));
  return headings.map((heading) => (isOfPeople && /^name$/i.test(heading) ? 'full name' : heading));
}
