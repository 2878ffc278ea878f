import { isRecord } from '../../config/read-settings.js';

const KEYWORDS = new Set('and or if then elif else try catch as reduce foreach def label'.split(' '));
const TOKEN = /\s+|#[^\n]*|\.\.|\d+\.?\d*|[.$@]?[A-Za-z_]\w*|./sy;
const QUOTED_STEP = /\.\s*(?:\[\s*"((?:[^"\\]|\\[^(])*)"\s*\]|"((?:[^"\\]|\\[^(])*)")/y;

/** Whether, outside strings, the expression has a path whose first step is `.NAME` or `.["NAME"]`. */
export function isRooted(expression: string, name: string): boolean {
  /** For each open bracket, whether it is a string's `\(`. */
  const open: boolean[] = [];
  let afterValue = false;
  let at = 0;
  const skipString = (): void => {
    while (at < expression.length && expression[at] !== '"' && !expression.startsWith('\\(', at)) {
      at += expression[at] === '\\' ? 2 : 1;
    }
    afterValue = expression[at] === '"';
    if (!afterValue) open.push(true);
    at += afterValue ? 1 : 2;
  };
  while (at < expression.length) {
    TOKEN.lastIndex = QUOTED_STEP.lastIndex = at;
    const token = TOKEN.exec(expression)?.[0] ?? ' ';
    const quoted = token === '.' ? QUOTED_STEP.exec(expression) : null;
    if (!afterValue && (token === `.${name}` || (quoted?.[1] ?? quoted?.[2]) === name)) return true;
    at += token.length;
    if (token === '(') open.push(false);
    if (token === '"' || (token === ')' && open.pop())) skipString();
    else if (!/^[\s#]/.test(token)) afterValue = /^[\w.$)\]}?]/.test(token) && !KEYWORDS.has(token);
  }
  return false;
}

/** Returns the function that gives an expression its input. Without a scope, only `.response` is special. */
export function scopeFor(expression: string, scope: string | undefined): (reply: unknown) => unknown {
  const name = scope ?? 'response';
  const rooted = isRooted(expression, name);
  return (reply) => {
    const fields = isRecord(reply) ? reply : {};
    const value = Object.hasOwn(fields, name) ? fields[name] : reply;
    if (rooted) return { ...fields, [name]: value };
    return scope === undefined ? reply : value;
  };
}
