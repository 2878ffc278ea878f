import { setFlagsFromString } from 'node:v8';

/** Sets V8 up for a gateway. It acts on the whole process, so a program that embeds Wardgate is left alone. */
export function tuneEngine(): void {
  // On a large machine V8 lets garbage grow to three times the live heap before it collects.
  setFlagsFromString('--heap-growing-percent=20');
  if (!process.versions.node.startsWith('20.')) return;
  // A request runs through many functions once each, so Node 20 would take some ten thousand requests to optimise
  // them. These have it start sooner and spend less on each. Later versions have other compilers and other flags.
  setFlagsFromString('--interrupt-budget=12000');
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=200');
}
