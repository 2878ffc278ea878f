// Clients quote, escape and number the lines of a file in their own ways, so texts are compared by their words.

const ESCAPES = /\\+(?:[nrt]|u[0-9a-f]{4})|&(?:amp|lt|gt|quot|apos|#x?[0-9a-f]+);/gi;

export function wordsOf(text: string): string[] {
  return text.replace(ESCAPES, ' ').match(/[A-Za-z]+/g) ?? [];
}

/** Tells in how many of `bodies` the words of a passage stand together. */
export function counterIn(bodies: string[]): (passage: string) => number {
  const spaced = (text: string) => ` ${wordsOf(text).join(' ')} `;
  const texts = bodies.map(spaced);
  return (passage) => texts.filter((text) => text.includes(spaced(passage))).length;
}

/** Every run of `length` words in a text. */
export function runsOf(text: string, length: number): string[] {
  const words = wordsOf(text);
  return words.slice(length - 1).map((_, start) => words.slice(start, start + length).join(' '));
}
