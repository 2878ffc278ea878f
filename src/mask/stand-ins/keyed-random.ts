import { hash } from 'node:crypto';

/**
 * Everything in this folder is version 1 of a stored format: users' embedding indexes hold the stand-ins it makes.
 * A change that moves a test vector needs a new version.
 */
const DERIVATION = 'wardgate/stand-ins/v1';

/** SHA-512/256 cannot be extended, so a key in front makes it a keyed hash, far cheaper than an HMAC in Node. */
const ALGORITHM = 'sha512-256';

export function scopeKey(secret: Buffer, scope: string): string {
  return hash(ALGORITHM, `${DERIVATION}\0${secret.toString('hex')}\0${scope}`, 'base64');
}

/** An endless run of choices that follows from a key and a label alone. */
export class KeyedRandom {
  readonly #key: string;
  readonly #label: string;
  #head: string | undefined;
  #block = '';
  #blocks = 0;
  #used = 0;

  constructor(key: string, label: string) {
    this.#key = key;
    this.#label = label;
  }

  /** The first 32 bytes, one to a character. Hashed on first use, as a value that is made of parts draws nothing. */
  get head(): string {
    this.#head ??= hash(ALGORITHM, `${this.#key}0\0${this.#label}`, 'binary');
    return this.#head;
  }

  byte(): number {
    if (this.#used === this.#block.length) {
      const number = this.#blocks++;
      this.#block = number === 0 ? this.head : hash(ALGORITHM, `${this.#key}${number}\0${this.head}`, 'binary');
      this.#used = 0;
    }
    return this.#block.charCodeAt(this.#used++);
  }

  below(limit: number): number {
    return (limit <= 32 ? this.byte() : (this.byte() << 16) | (this.byte() << 8) | this.byte()) % limit;
  }

  pick<T>(choices: ArrayLike<T>): T {
    return choices[this.below(choices.length)] as T;
  }

  digits(count: number): string {
    let digits = '';
    while (digits.length < count) digits += this.below(10);
    return digits;
  }
}
