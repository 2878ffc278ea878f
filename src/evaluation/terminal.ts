const UNPRINTABLE = /[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;
const SHORT_ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** Spells out whatever could drive a terminal, reorder a line or stay unseen. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (found) => SHORT_ESCAPES[found] ?? `\\u{${found.codePointAt(0)?.toString(16)}}`);
}

/** One line of JSON that is as safe to print. */
export function printableJson(value: unknown): string {
  const escapeUnit = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value).replace(UNPRINTABLE, (found) => found.split('').map(escapeUnit).join(''));
}

/** Columns from `firstNumeric` on are aligned to the right. */
export function formatTable(rows: string[][], firstNumeric = Number.POSITIVE_INFINITY): string {
  const widths: number[] = [];
  for (const row of rows) for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, cell.length);
  const pad = (cell: string, at: number): string => cell[at < firstNumeric ? 'padEnd' : 'padStart'](widths[at] ?? 0);
  return rows.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}
