const LONGEST_KEY = 64;
const DEEPEST = 256;
const BETWEEN_STRINGS = /[\s\d,:.+\-Eaeflnrstu{}[\]]/;
const STRING_STOP = /["\\]/g;

/** Follows JSON source as it arrives. A model that was asked for JSON may write something else, and then it gives up. */
export class JsonPosition {
  private inString = false;
  private afterBackslash = false;
  private isJson = true;
  private expectsKey = false;
  private readonly open: { closer: string; key: string }[] = [];

  /** The key that the present string stands under. It is empty where there is none. */
  get key(): string | undefined {
    return this.isJson && this.inString ? (this.expectsKey ? '' : (this.open.at(-1)?.key ?? '')) : undefined;
  }

  /** `visit` gets the source in parts, without the quotes round its strings. Each quote ends a part. */
  read(source: string, visit?: (part: string, endsPart: boolean) => void): void {
    let from = 0;
    for (let at = 0; at < source.length && this.isJson; at++) {
      if (this.inString) at = this.skipString(source, at);
      else if (source[at] !== '"') this.readStructure(source.charAt(at));
      if (source[at] !== '"') continue;
      visit?.(source.slice(from, at), true);
      from = at + 1;
      this.inString = !this.inString;
    }
    visit?.(source.slice(from), false);
  }

  /** What ends the JSON here, with `text` as its last words. The text must need no escapes. */
  ending(text: string): string {
    if (!this.isJson) return text;
    const closers = this.open.map(({ closer }) => closer).reverse();
    return `${this.inString ? '' : '"'}${text}"${this.expectsKey ? ':null' : ''}${closers.join('')}`;
  }

  /** Returns the index of the closing quote, or else the end of the source. */
  private skipString(source: string, from: number): number {
    let end = from + (this.afterBackslash ? 1 : 0);
    for (; end < source.length; end += 2) {
      STRING_STOP.lastIndex = end;
      end = STRING_STOP.exec(source)?.index ?? source.length;
      if (source[end] !== '\\') break;
    }
    this.afterBackslash = end > source.length;
    const object = this.expectsKey ? this.open.at(-1) : undefined;
    if (object) object.key = (object.key + source.slice(from, end)).slice(-LONGEST_KEY);
    return end;
  }

  private readStructure(char: string): void {
    const inner = this.open.at(-1);
    if (char === '{') this.open.push({ closer: '}', key: '' });
    else if (char === '[') this.open.push({ closer: ']', key: inner?.key ?? '' });
    else if (char === '}' || char === ']') this.open.pop();
    else if (char === ',' && inner?.closer === '}') inner.key = '';
    if ('{}[],:'.includes(char)) this.expectsKey = char === '{' || (char === ',' && inner?.closer === '}');
    this.isJson = BETWEEN_STRINGS.test(char) && this.open.length <= DEEPEST;
  }
}
