import { WardgateError } from '../../errors.js';
import type { Mapping, Masker } from '../../mask/types.js';

function isBlockedData(error: unknown): boolean {
  return error instanceof WardgateError && error.code === 'sensitive_data_blocked';
}

/** The values that the masker finds; `blocked` where one is of a type that the settings block, and so is not told. */
export async function findSensitive(
  masker: Masker,
  texts: readonly string[],
  preset?: string,
): Promise<Mapping[] | 'blocked'> {
  try {
    const pieces = await masker.conversation({ scope: '', preset }).mask(texts.map((text) => ({ text })));
    return pieces.flatMap(({ fields }) => fields);
  } catch (error) {
    if (isBlockedData(error)) return 'blocked';
    throw error;
  }
}
