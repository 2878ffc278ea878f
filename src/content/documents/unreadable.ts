export const OTHER_FORMAT = 'it is not a PDF, DOCX, XLSX or PPTX file';
export const ENCRYPTED = 'it is encrypted';
export const BROKEN = 'it is damaged';

/** Its message is a cause that is safe to show. A library's own errors may quote the file. */
export class Unreadable extends Error {}

/** How much one file may still unpack to, with all that is embedded in it. */
export class Allowance {
  readonly #limit: number;
  #spent = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  spend(bytes: number): void {
    this.#spent += bytes;
    this.check();
  }

  /** Throws again, for where a library or a fallback has swallowed the first error. */
  check(): void {
    if (this.#spent <= this.#limit) return;
    throw new Unreadable(`it unpacks to more than ${this.#limit} bytes (limits.document_unpacked_bytes)`);
  }
}
