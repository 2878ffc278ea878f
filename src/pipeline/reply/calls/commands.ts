import type { Range } from '../../../wire/ranges.js';

const NETWORK = /\b(?:curl|wget|nc|ncat|scp|rsync|ssh|ftp|sendmail|iwr|Invoke-WebRequest|git (?:push|remote|clone))\s/;
/** Programs that only search, print or record their arguments, with no other command begun since. */
const LOCAL = /(?:^|[\s"'(])(?:grep|rg|sed|git (?:commit|log|tag)|gh (?:pr|issue) \w+)\s(?:(?!&&|\$\(|[;|] )[^\n])*$/;
/** Where a file's content begins, with the word that ends it. */
const FILE_CONTENT = /\b(?:cat|tee)\b[^\n|<]{0,100}<<-? ?['"]?(\w{1,30})\b[^\n|<]{0,100}\n|\*\*\* Begin Patch/;
/** One download, with nothing put into it, whose result is at most filtered or unpacked. */
const DOWNLOAD =
  /^(?:[^|;&$`]{0,40}: |cd [^|;&$`]+&& |\s*)(?:git clone|curl|wget) (?:[^|;&$`@<]|&(?=\w+=))*(?:\| ?(?:head|tail|grep|jq|tar)\b[^|;&$`]*|&& cd \S+)?$/;
const UPLOAD = /\s(?:-[a-zA-Z]*[dFTXHKu]|--(?:data|form|upload|post|body|json|method|request|header|config|user))/;
const LINE_REACH = 500;

/** What a script does with the destinations in it. */
export class Script {
  private readonly usesNetwork: boolean;
  private readonly content: Range;

  constructor(private readonly text: string) {
    this.usesNetwork = NETWORK.test(text);
    const opening = FILE_CONTENT.exec(text);
    const start = opening ? opening.index + opening[0].length - 1 : text.length;
    this.content = { start, end: text.indexOf(opening?.[1] ? `\n${opening[1]}` : '*** End Patch', start) };
  }

  contacts(destination: Range): boolean {
    return this.usesNetwork && NETWORK.test(this.lineBefore(destination));
  }

  onlyDownloads(destination: Range): boolean {
    if (!this.usesNetwork) return false;
    const [rest = ''] = this.text.slice(destination.start, destination.start + LINE_REACH).split('\n', 1);
    const before = this.lineBefore(destination);
    const line = before + rest;
    const isWhole = Math.max(before.length, rest.length) < LINE_REACH && !line.endsWith('\\');
    return isWhole && DOWNLOAD.test(line) && !UPLOAD.test(line);
  }

  onlyQuotes(destination: Range): boolean {
    const isContent = destination.start > this.content.start && destination.end <= this.content.end;
    return !this.usesNetwork && (isContent || LOCAL.test(this.lineBefore(destination)));
  }

  private lineBefore({ start }: Range): string {
    const before = this.text.slice(Math.max(0, start - LINE_REACH), start);
    return before.slice(before.lastIndexOf('\n') + 1);
  }
}
